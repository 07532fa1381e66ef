#include "harness/telemetry/nvml.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>

namespace assay::nvml {
namespace {

struct FieldQuery {
  unsigned id = 0, scope = 0;
  long long time_stamp = 0, latency = 0;
  int type = 0, status = function_not_found;
  Wide bits = 0;

  double value() const {
    if (type == 0) return std::bit_cast<double>(bits);
    const Wide mask = type == 6 ? 0xffff : type == 1 || type == 5 ? 0xffffffff : ~Wide{0};
    return static_cast<double>(bits & mask);
  }
};

}  // namespace

int Library::start() const { return (*this)("nvmlInit_v2"); }

std::string explain(int status) {
  switch (status) {
    case insufficient_power:
      return "a power cable is not connected";
    case driver_not_loaded:
      return "NVIDIA's kernel module is not loaded";
    case interrupt_trouble:
      return "the kernel has trouble with its interrupts";
    case card_is_lost:
      return "the driver has lost it";
    case reset_required:
      return "it needs a reset";
    case version_mismatch:
      return "NVIDIA's libraries and kernel module are of different releases; restart the host";
    default:
      return fmt::format("NVML gives error {}", status);
  }
}

int Card::note(int status) {
  if (status == insufficient_power) raised.set(field::power_cable_missing, true);
  if (status == interrupt_trouble) raised.set(field::interrupt_trouble, true);
  if (status == corrupt_inforom) raised.set(field::inforom_corrupt, true);
  if (status == card_is_lost) raised.set(field::fell_off_bus, true);
  if (status == reset_required) raised.set(field::reset_required, true);
  return status;
}

std::string Card::text(const char* name) {
  std::array<char, 128> letters{};
  return (*this)(name, letters.data(), static_cast<unsigned>(letters.size() - 1)) ? letters.data()
                                                                                  : "";
}

std::optional<double> Card::sum_of(const std::vector<unsigned>& fields,
                                   const std::vector<unsigned>& scopes) {
  std::vector<FieldQuery> queries;
  for (const unsigned id : fields) {
    for (const unsigned scope : scopes) queries.push_back({id, scope});
  }
  std::optional<double> sum;
  if (queries.empty() ||
      !(*this)("nvmlDeviceGetFieldValues", static_cast<int>(queries.size()), queries.data()))
    return sum;
  for (const FieldQuery& query : queries) {
    if (note(query.status) == success) sum = sum.value_or(0) + query.value();
  }
  return sum;
}

}  // namespace assay::nvml
