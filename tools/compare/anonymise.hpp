#pragma once

#include "analysis/result.hpp"

namespace assay::compare {

// Whether a key of the context says whose machine it was.
bool is_identifying(std::string_view key);

// What becomes of UUIDs and PCI addresses. Numbers keep cards apart, and one card's runs together.
enum class Identities { dropped, numbered };

struct Anonymity {
  Identities identities = Identities::dropped;
  std::vector<std::string> kept_keys;  // the user's word that these are safe
  std::string machine_key;             // its values are numbered like host names
};

// Keeps only the context that is known to be safe, and removes host names, paths and device
// identities from that and from messages. Hosts that must stay apart become host-1, host-2...
// Returns the custom keys that it dropped, with commas.
std::string anonymise(const std::vector<Runs*>& sides, const Anonymity& wanted);

}  // namespace assay::compare
