#include "harness/worker/cache_evictor.hpp"

#include "fixtures/workload/inputs.hpp"

namespace assay {
namespace {

Buffer<u32> more_than_the_cache(Device& device) {
  // A cache does not always drop its oldest line, so its own size would not do.
  const std::size_t bytes = round_up(3 * device.info().cache_bytes + 1, 4096);
  device.reserve({.buffers = {static_cast<double>(bytes)}});
  Buffer<u32> words(device, bytes / sizeof(u32));
  // Equal values could share their pages, or be compressed.
  fill(words, Random<u32>::integers(Seed{1}, 0, std::numeric_limits<i32>::max()));
  return words;
}

}  // namespace

CacheEvictor::CacheEvictor(Device& device)
    : words_(more_than_the_cache(device)), kernel_(device.compile("evict.cl").kernel("evict")) {}

void CacheEvictor::evict() const {
  const std::size_t vectors = words_.size() / 4;
  kernel_(Grid::covering(vectors), words_, vectors);
  words_.device().finish();
}

}  // namespace assay
