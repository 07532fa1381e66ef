// Reading, changing and showing the words of a command.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assay::compare {

using Words = std::vector<std::string>;

// As a POSIX shell takes them, with nothing left for it to expand.
std::string shell_line(const Words& words);
// The reverse.
Words words_of(std::string_view line);

// Takes out "FLAG=VALUE" and "FLAG VALUE", and returns the last value.
std::optional<std::string> take_flag(Words& words, const std::string& flag);

// A --benchmark_filter for just these cases. Empty if it would not fit on a command line.
std::string filter_for(const std::vector<std::string>& names);

}  // namespace assay::compare
