// The cards that people rent and buy, and what their architectures do in a cycle.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/case_kind.hpp"

namespace assay {

struct Model {
  /// As drivers report it, without the maker and the brand. A bar stands between spellings.
  std::string_view names;
  /// NVIDIA's as "sm_90".
  std::string_view architecture;
  double units;  ///< as the driver counts them
  double clock_mhz;
  double gibibytes;
  double gigabytes_per_second;
  bool has_hbm;
  double watts;
  std::string_view link;
  std::string_view source;
  /// Sound cards of this model have been measured, so it can be held to narrow bounds.
  bool has_run = false;

  std::string_view name() const { return names.substr(0, names.find('|')); }
};

std::span<const Model> known_models();
/// Null unless the name is exactly a model's, since a word such as "Laptop" makes another card.
const Model* model_named(std::string_view name);
/// Those that a user may mean by these words, such as the three H100s for "h100".
std::vector<const Model*> models_meant_by(std::string_view words);
bool has_words(std::string_view name, std::string_view words);

/// Of one compute unit, a multiply-add as two. 0 if that is not known.
double operations_per_cycle(std::string_view architecture, std::string_view name, Limit unit);
/// The factor by which a card's clock may pass the one that it reports.
double greatest_boost(std::string_view name);

}  // namespace assay
