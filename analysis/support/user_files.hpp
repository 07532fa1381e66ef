// The rule for every output: it destroys nothing that a user gave to the command, or may have
// worked on. A path that the command reads is refused, what adds up is merged, and the rest gets a
// new name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace assay {

/// Throws a UsageError if `output`, which `flag` named, is one of `inputs` under any name.
void refuse_to_overwrite(std::string_view flag, const std::string& output,
                         const std::vector<std::string>& inputs);

/// Whether writing a file to this path would replace something.
bool has_content(const std::string& path);

/// The first of STEM, STEM-2, STEM-3... that is not taken, with the extension.
std::string free_path(const std::string& stem, std::string_view extension = "");

}  // namespace assay
