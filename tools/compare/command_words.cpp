#include "tools/compare/command_words.hpp"

#include <fmt/format.h>

#include "analysis/support/escape.hpp"
#include "analysis/support/wording.hpp"

namespace assay::compare {

std::string shell_line(const Words& words) {
  std::string line;
  for (const std::string& word : words) append(line, " ", shell_word(word));
  return line;
}

Words words_of(std::string_view line) {
  Words words(1);
  bool is_quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '\'') {
      is_quoted = !is_quoted;
    } else if (!is_quoted && line[i] == ' ') {
      words.emplace_back();
    } else {
      if (!is_quoted && line[i] == '\\' && i + 1 < line.size()) ++i;
      words.back() += line[i];
    }
  }
  return words;
}

std::optional<std::string> take_flag(Words& words, const std::string& flag) {
  std::optional<std::string> value;
  for (auto at = words.begin(); at != words.end();) {
    if (at->starts_with(flag + "=")) {
      value = at->substr(flag.size() + 1);
      at = words.erase(at);
    } else if (*at == flag && at + 1 != words.end()) {
      value = at[1];
      at = words.erase(at, at + 2);
    } else {
      ++at;
    }
  }
  return value;
}

std::string filter_for(const std::vector<std::string>& names) {
  constexpr std::size_t longest_argument = 100'000;
  std::string choices;
  for (const std::string& name : names) {
    if (!choices.empty()) choices += '|';
    // The reader numbers benchmarks that share a name.
    const auto mark = name.rfind(" #");
    const bool is_numbered = mark != std::string::npos && parse_number(name.substr(mark + 2));
    for (const char c : is_numbered ? name.substr(0, mark) : name) {
      if (std::string_view(".[\\()*+?{|^$").find(c) != std::string_view::npos) choices += '\\';
      choices += c;
    }
  }
  return choices.size() > longest_argument ? "" : fmt::format("^({})$", choices);
}

}  // namespace assay::compare
