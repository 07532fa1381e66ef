#include "base/backend_traits.hpp"

#include <algorithm>

namespace assay {

std::span<const BackendTraits> known_backends() {
  static constexpr auto all = [] {
    std::array stated{
#include "backend_traits.inc"
    };
    std::ranges::sort(stated, std::ranges::greater(), &BackendTraits::priority);
    return stated;
  }();
  return all;
}

const BackendTraits& traits_of(std::string_view backend) {
  static constexpr BackendTraits unknown{};
  const auto all = known_backends();
  const auto found = std::ranges::find(all, backend, &BackendTraits::name);
  return found == all.end() ? unknown : *found;
}

std::string_view backend_fact_name(std::string_view key) {
  const std::size_t end = key.find('_');
  const bool is_of_one = end != key.npos && !traits_of(key.substr(0, end)).name.empty();
  return is_of_one ? key.substr(end + 1) : "";
}

}  // namespace assay
