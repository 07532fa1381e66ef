// What a row says of itself. Rows of earlier releases say less, so the rest follows from their
// names, messages and commands. These lists are closed: every later row states it.
#include <algorithm>
#include <array>

#include "analysis/case_name.hpp"
#include "analysis/result.hpp"
#include "analysis/support/wording.hpp"

namespace assay {

std::optional<Role> Result::role() const {
  if (texts.find("role")) return role_named(texts["role"]);
  const CaseName parts(name);
  if (parts.backend.empty()) return std::nullopt;
  if (is_one_of(parts.variant, {"cublas", "cufft", "cub", "clblast", "memcpy"}))
    return Role::library;
  if (is_one_of(parts.workload, {"stream", "flops"})) return Role::ceiling;
  if (is_one_of(parts.workload, {"memory", "intensity", "square"})) return Role::probe;
  if (is_one_of(parts.workload, {"bus", "triad"})) return Role::link;
  if (is_one_of(parts.workload, {"launch", "compile"})) return Role::overhead;
  if (parts.workload.starts_with("mpi_")) return Role::parallel;
  if (parts.workload == "contention") return Role::contention;
  return parts.workload == "stability" ? Role::stress : Role::algorithm;
}

std::optional<Limit> Result::limit() const {
  if (texts.find("role")) return limit_named(texts["limit"]);
  CaseName parts(name);
  if (parts.backend.empty()) return std::nullopt;
  if (parts.workload == "stream") {
    return parts.take_axis("source") == "host" ? Limit::bus : Limit::memory;
  }
  if (!measured()) return std::nullopt;
  const std::string_view unit = headline_rate().value_or(Rate{}).unit;
  if (unit.empty()) return Limit::latency;
  if (unit == "items/s") return Limit::throughput;
  if (unit == "FLOP/s") {
    const bool may_use_matrix_units =
        parts.variant == "tensor" || (parts.variant == "cublas" && parts.type != "f32");
    if (may_use_matrix_units) return limit_named("tensor_" + parts.type);
    return parts.type == "f64" ? Limit::f64 : Limit::f32;
  }
  if (is_one_of(parts.workload, {"bus", "triad"}) || parts.variant.ends_with("download") ||
      parts.variant.ends_with("readback")) {
    return Limit::bus;
  }
  const bool is_on_chip =
      is_one_of(parts.variant, {"read_local", "write_local", "read_constant", "read_image_same",
                                "read_image_linear", "read_image_random"});
  return is_on_chip ? Limit::on_chip : Limit::memory;
}

std::optional<Residence> Result::residence() const {
  if (texts.find("role")) return residence_named(texts["residence"]);
  const std::string label = texts["label"];
  if (label.find("fits in cache") != std::string::npos) return Residence::cache;
  if (label.find("partly in cache") != std::string::npos) return Residence::partly_cache;
  if (label.find("no bus") != std::string::npos) return Residence::unified;
  return std::nullopt;
}

Cause Result::cause(std::optional<std::size_t> rank) const {
  if (outcome != Outcome::failed) return Cause::driver_error;
  if (rank && rank_causes.contains(*rank)) return rank_causes.at(*rank);
  if (texts.find("cause")) return cause_named(texts["cause"]).value_or(Cause::driver_error);
  const std::string& text =
      rank && rank_messages.contains(*rank) ? rank_messages.at(*rank) : message;
  if (text.find("wrong answer") != std::string::npos) return Cause::wrong_answer;
  return text.find("though the device answers") != std::string::npos ? Cause::too_slow
                                                                     : Cause::driver_error;
}

bool Run::ran_as_shipped(const Result& row) const {
  if (const std::string* setup = row.texts.find("setup")) return *setup == "shipped";
  const auto command = context.find("assay_command_line");
  return command == context.end() ||
         std::ranges::none_of(std::array{"--tun", "--build-options", "--kernel"}, [&](auto* flag) {
           return command->second.find(flag) != std::string::npos;
         });
}

}  // namespace assay
