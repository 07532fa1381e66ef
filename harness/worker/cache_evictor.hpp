// For `--cache=cold`: empties a device's caches of a case's data.
#pragma once

#include "fixtures/device/buffer.hpp"

namespace assay {

class CacheEvictor {
 public:
  /// Throws Skip if the device has no room for it.
  explicit CacheEvictor(Device& device);
  void evict() const;

 private:
  Buffer<u32> words_;
  Kernel kernel_;
};

}  // namespace assay
