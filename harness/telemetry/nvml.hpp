// NVML comes with the driver, and toolkits may lack its header. So it is loaded at run time, and
// the queries used, whose signatures NVIDIA keeps stable, are typed here. None changes a setting.
#pragma once

#include <dlfcn.h>

#include <vector>

#include "analysis/fields.hpp"

namespace assay::nvml {

using Wide = unsigned long long;

enum Status : int {
  success = 0,
  not_supported = 3,
  no_permission = 4,
  list_too_short = 7,
  insufficient_power = 8,
  driver_not_loaded = 9,
  interrupt_trouble = 11,
  library_not_found = 12,
  function_not_found = 13,
  corrupt_inforom = 14,
  card_is_lost = 15,
  reset_required = 16,
  version_mismatch = 18,
};

/// The first word of a structure that has versions.
template <class Struct>
constexpr unsigned version_of(unsigned number) {
  return static_cast<unsigned>(sizeof(Struct)) | number << 24U;
}

class Library {
 public:
  explicit Library(const char* path) : library_(dlopen(path, RTLD_NOW)) {}

  /// A card is attached only when its handle is asked for.
  int start() const;
  template <class... Args>
  int operator()(const char* name, Args... args) const {
    if (library_ == nullptr) return library_not_found;
    void* const function = dlsym(library_, name);
    return function ? reinterpret_cast<int (*)(Args...)>(function)(args...) : function_not_found;
  }

 private:
  void* library_;
};

/// Why NVML gave this status, in words.
std::string explain(int status);

/// One card. Some statuses tell of its health whichever query gets them, and it keeps those.
class Card {
 public:
  Card(Library nvml, void* device) : library(nvml), handle(device) {}

  template <class... Args>
  int status(const char* name, Args... args) {
    return note(library(name, handle, args...));
  }
  template <class... Args>
  bool operator()(const char* name, Args... args) {
    return status(name, args...) == success;
  }
  template <class Result, class... Selectors>
  std::optional<double> number(const char* name, Selectors... selectors) {
    Result result = 0;
    if (!(*this)(name, selectors..., &result)) return std::nullopt;
    return static_cast<double>(result);
  }
  /// Empty if there is none.
  std::string text(const char* name);
  /// The sum of these fields over these scopes, such as links, as far as the card has them.
  std::optional<double> sum_of(const std::vector<unsigned>& fields,
                               const std::vector<unsigned>& scopes = {0});

  Library library;
  void* handle;
  /// The flags that those statuses have raised.
  DeviceState raised;

 private:
  int note(int status);
};

/// Adds what the driver has counted and flagged, and names what it would not tell.
void read_counters(Card& card, DeviceState& state);

}  // namespace assay::nvml
