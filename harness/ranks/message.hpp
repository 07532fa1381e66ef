// Values as bytes, for messages between processes. Nothing is lost, not even NaN or bad UTF-8.
#pragma once

#include "analysis/result.hpp"

namespace assay {

/// Value is Result, Facts, FailedLinks, or a std::vector of double, std::string or Links. A list of
/// encoded values makes a message of several parts.
template <class Value>
std::string encode(const Value& value);

/// Throws if the bytes are not such a value.
template <class Value>
Value decode(std::string_view bytes);

}  // namespace assay
