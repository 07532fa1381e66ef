// Small text tools: splitting, numbers with units, and escaping for each kind of output.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assay::compare {

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
void replace_all(std::string& text, std::string_view from, std::string_view to);

// Both leave out empty parts.
void append(std::string& text, std::string_view separator, std::string_view part);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

// The whole text as a finite number.
std::optional<double> parse_number(std::string_view text);

std::string count_of(std::size_t count, std::string_view noun);  // "1 run", "2 runs"
std::string format_number(double value);                         // three significant digits or more
std::string format_time(double nanoseconds);
std::string format_si(double value, std::string_view unit);  // "3.35 TB/s"
std::string format_percent(double fraction);
std::string format_change(double ratio);  // "+3.1%"

std::string format_factor(double ratio);  // "1.031×"

// Cuts text that is too long for a table's cell, such as a compiler's log.
std::string shortened(std::string_view text);

// Bytes in the valid UTF-8 sequence that starts `text`, or 0.
std::size_t utf8_length(std::string_view text);
void append_utf8(std::string& text, char32_t code_point);

std::string terminal_text(std::string_view text);
std::string markdown_text(std::string_view text);
std::string csv_text(std::string_view text);

}  // namespace assay::compare
