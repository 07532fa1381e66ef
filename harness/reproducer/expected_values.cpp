#include "harness/reproducer/expected_values.hpp"

#include <bit>

namespace assay::reproducer {
namespace {

// It divides a piece of the staging buffer, whatever the type.
constexpr std::size_t block_elements = 4096;

struct Block {
  std::uint64_t first, count, has_values, hash;
  double sum, tolerance;
};

template <class T>
void append_bytes(std::string& file, const T& value) {
  file.append(reinterpret_cast<const char*>(&value), sizeof value);
}

void add_to_hash(std::uint64_t& hash, double value) {
  hash = (hash ^ std::bit_cast<std::uint64_t>(value)) * 0x9e3779b97f4a7c15 + 1;
  hash ^= hash >> 32;
}

std::string stored_block(const Expectation& expectation, Block block) {
  std::string values;
  double size = 0;
  std::uint64_t infinities = 0;
  for (std::size_t i = block.first; i < block.first + block.count; ++i) {
    const Expected expected = expectation.at(i);
    if (block.has_values != 0) {
      append_bytes(values, expected.value);
      append_bytes(values, expected.tolerance);
    }
    const double value = expected.value + 0.0;  // -0 counts as 0
    add_to_hash(block.hash, value);
    add_to_hash(infinities, std::isinf(value) ? value : 0);
    if (std::isinf(value)) continue;
    block.sum += value;
    block.tolerance += expected.tolerance;
    size += std::abs(value);
  }
  if (block.tolerance > 0) block.hash = infinities;
  // Both sums round too.
  if (block.tolerance > 0) block.tolerance += 2 * block_elements * epsilon<double> * size;
  std::string bytes;
  append_bytes(bytes, block);
  return bytes + values;
}

}  // namespace

std::string expected_values_file(const Expectation& expectation, Coverage coverage,
                                 const std::vector<std::size_t>& suspects) {
  const std::size_t count = expectation.count;
  std::vector<std::string> blocks(ceil_div(count, block_elements));
  const auto store = [&](std::size_t from, std::size_t to) {
    for (std::size_t b = from; b < to; ++b) {
      const auto is_here = [&](std::size_t index) { return index / block_elements == b; };
      const bool has_values = count <= most_stored_values || is_here(0) || is_here(count - 1) ||
                              std::any_of(suspects.begin(), suspects.end(), is_here);
      if (!has_values && coverage == Coverage::samples) continue;
      const std::size_t first = b * block_elements;
      blocks[b] = stored_block(
          expectation, {first, std::min(block_elements, count - first), has_values ? 1U : 0U});
    }
  };
  in_parallel(blocks.size(), store, 1);
  std::string file;
  for (const std::string& block : blocks) file += block;
  return file;
}

}  // namespace assay::reproducer
