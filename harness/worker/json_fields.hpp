// How values travel between processes: as CBOR, which keeps NaN and text that is not UTF-8.
#pragma once

#include <nlohmann/json.hpp>
#include <variant>

#include "analysis/result.hpp"
#include "fixtures/device/kernel_source.hpp"

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& to, const std::optional<T>& from) { to = from ? json(*from) : json(); }
  static void from_json(const json& from, std::optional<T>& to) {
    if (!from.is_null()) to = from.get<T>();
  }
};

template <class... Types>
struct nlohmann::adl_serializer<std::variant<Types...>> {
  static void to_json(json& to, const std::variant<Types...>& from) {
    to = json::array({from.index()});
    std::visit(
        [&]<class T>(const T& value) {
          if constexpr (!std::is_empty_v<T>) to.push_back(value);
        },
        from);
  }
  static void from_json(const json& from, std::variant<Types...>& to) {
    const auto take = [&]<class T>(std::type_identity<T>) {
      if constexpr (std::is_empty_v<T>) {
        to.template emplace<T>();
      } else {
        to.template emplace<T>(from.at(1).get<T>());
      }
    };
    std::size_t index = 0;
    ((from.at(0) == index++ ? take(std::type_identity<Types>()) : void()), ...);
  }
};

namespace assay {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EarlyBuild, binary, log)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Link, from, to, time_ns, cpu_wait_ns, path)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FailedLink, from, to, message)

}  // namespace assay
