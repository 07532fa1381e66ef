// The kinds of flag that commands are made of.
#pragma once

#include <CLI/CLI.hpp>

#include "tools/compare/command_words.hpp"
#include "tools/compare/flag_values.hpp"

namespace assay::compare {

inline CLI::Option* add_value(CLI::App& command, const std::string& flag, const std::string& type,
                              const std::string& help,
                              const std::function<void(const std::string&)>& take) {
  const auto take_all = [take](const CLI::results_t& values) {
    for (const std::string& value : values) take(value);
    return true;
  };
  return command.add_option(flag, take_all, help)->type_name(type);
}

inline CLI::Option* add_list(CLI::App& command, const std::string& flag, const std::string& type,
                             const std::string& help, Words& list) {
  return add_value(command, flag, type, help,
                   [&list](const std::string& value) { list.push_back(value); });
}

inline void add_duration(CLI::App& command, const std::string& flag, const std::string& help,
                         std::optional<double>& seconds) {
  add_value(command, flag, "DURATION", help,
            [flag, &seconds](const std::string& text) { seconds = parse_seconds(flag, text); });
}

inline void add_count(CLI::App& command, const std::string& flag, const std::string& help,
                      const std::function<void(int)>& take) {
  add_value(command, flag, "N", help,
            [flag, take](const std::string& text) { take(parse_count(flag, text)); });
}

}  // namespace assay::compare
