// What a case says about itself. A workload states it, a row records it, and verdicts read it.
#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace assay {

/// What a case is for.
enum class Role {
  ceiling,     ///< the best rate of memory or of arithmetic: a roof of the roofline
  probe,       ///< one part of the device, or one way of using it
  algorithm,   ///< a computation, which has a place on the roofline
  library,     ///< a vendor's or a library's version, which the other variants are held against
  link,        ///< transfers to or from the device, or between devices or hosts
  overhead,    ///< the driver's own work on the host, such as launching or compiling
  parallel,    ///< one computation spread over the ranks
  contention,  ///< ranks that play different parts, so that their times cannot be compared
  stress,      ///< runs for a set time, and only under --stress
};

/// What should limit a case. It picks the rate shown first and the peak that it is held against.
enum class Limit {
  memory,      ///< bytes, against the memory's peak
  on_chip,     ///< bytes of local memory or a cache, with no known peak
  bus,         ///< bytes between host and device, with no known peak
  throughput,  ///< items
  latency,     ///< the time itself
  // Operations, against the peak of the unit that does them.
  f32,
  f64,
  f16,
  i32,
  dot_i8,
  special_f32,
  tensor_f16,
  tensor_bf16,
  tensor_tf32,
  tensor_f8,
  tensor_i8,
  tensor_f64,
};

inline constexpr std::array arithmetic_units{
    Limit::f32,         Limit::f64,         Limit::f16,        Limit::i32,
    Limit::dot_i8,      Limit::special_f32, Limit::tensor_f16, Limit::tensor_bf16,
    Limit::tensor_tf32, Limit::tensor_f8,   Limit::tensor_i8,  Limit::tensor_f64};
constexpr bool is_arithmetic(Limit limit) { return limit >= Limit::f32; }
constexpr bool is_tensor(Limit limit) { return limit >= Limit::tensor_f16; }

/// In the label of a row that used them. If memory is its limit, nothing else says so.
inline constexpr const char* on_tensor_cores = "tensor cores";

/// Where a case's data sits, for a case whose speed depends on that.
enum class Residence {
  memory,        ///< too large for the cache to help, or read once from a cold one
  partly_cache,  ///< less than four times the cache, or read again after a cold start
  cache,
  unified,  ///< in memory that host and device share, so that a transfer crosses no bus
};

/// As result files spell them.
std::string_view name_of(Role role);
std::string_view name_of(Limit limit);
std::string_view name_of(Residence residence);

/// Nothing for a word that this release does not know.
std::optional<Role> role_named(std::string_view name);
std::optional<Limit> limit_named(std::string_view name);
std::optional<Residence> residence_named(std::string_view name);

/// The rate to show first: "bytes", "flops", "items" or "time".
std::string_view headline_of(Limit limit);

}  // namespace assay
