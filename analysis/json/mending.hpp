// From the bytes that people save to strict JSON text.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace assay {

inline constexpr int deepest_nesting = 32;

struct JsonText {
  std::string text;            ///< has the lines of the original
  std::size_t first_line = 1;  ///< in the file
};

/// Takes UTF-16 by its byte-order mark, and drops the mark. Throws a UsageError that says what the
/// file is, if it cannot be converted.
void convert_to_utf8(std::string& bytes);

/// The JSON objects in a file, whatever was printed around them. Mends
/// what Google Benchmark writes but JSON forbids. Throws a UsageError that says what the file is
/// instead.
std::vector<JsonText> find_json(std::string text);

}  // namespace assay
