// Which settings may differ between files, or be absent from one, though nothing changed.
#pragma once

#include <string_view>

#include "analysis/follow_up.hpp"
#include "analysis/support/wording.hpp"
#include "base/backend_traits.hpp"

namespace assay {

/// True for a key of the context or of a row that an older release or a reticent driver leaves out.
inline bool may_go_unrecorded(std::string_view key) {
  return key.ends_with("_platform_version") || key.ends_with("_libraries") ||
         key.ends_with("_architecture") || key.find("_peak_flops_") != std::string_view::npos ||
         is_one_of(key, {"code_hash", "registers", "spill_bytes", "local_bytes", "residence"});
}

/// True for a key of the context that tells how or when a run went, and not how it was set up.
inline bool is_incidental(std::string_view key) {
  return is_one_of(key,
                   {"date", "mhz_per_cpu", "assay_schema", "assay_command_line", "assay_status",
                    "assay_incomplete_reason", "assay_health", follow_up_key}) ||
         is_one_of(backend_fact_name(key),
                   {"peak_temperature_c", "ecc_corrected", "watched_seconds"});
}

}  // namespace assay
