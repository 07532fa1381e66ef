// What tells back ends apart. Each states its own in fixtures/NAME/traits.inc.
#pragma once

#include <array>
#include <span>
#include <string_view>

namespace assay {

struct BackendTraits {
  std::string_view name;   ///< in selectors, case names and a file's keys
  std::string_view title;  ///< in sentences
  /// Of those that reach a card, the highest checks its health, and the others are held against it.
  int priority = 0;

  std::string_view source_extension;
  /// How the options begin that only its compiler takes.
  std::array<std::string_view, 2> own_options;
  bool compiles_in_context = false;
  /// Its compiler has no target sm_90a, so such a kernel is rewritten from the driver's PTX.
  bool rewrites_for_sm90a = false;

  /// Its free memory leaves out the contexts of other processes.
  bool counts_contexts = false;
  /// A buffer is an address, which a CUDA-aware MPI takes.
  bool has_cuda_pointers = false;
  bool reaches_fpgas = false;

  std::string_view reproducer_file;
  std::string_view reproducer_build;  ///< the command that compiles that file
};

/// Those of this release, built or not, from the highest priority down.
std::span<const BackendTraits> known_backends();
/// For any other name, the defaults above.
const BackendTraits& traits_of(std::string_view backend);

/// "device" for the key "cuda_device". Empty for a key of no back end.
std::string_view backend_fact_name(std::string_view key);

}  // namespace assay
