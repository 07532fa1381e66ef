#pragma once

#include <stdexcept>

namespace assay::compare {

inline constexpr int exit_nothing_found = 0;
inline constexpr int exit_found = 1;
inline constexpr int exit_unusable = 2;

// Bad usage or unusable input. The message is for the user: it names the cause and the remedy.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace assay::compare
