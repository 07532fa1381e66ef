#include "tools/compare/anonymise.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "analysis/case_name.hpp"
#include "analysis/fields.hpp"
#include "analysis/follow_up.hpp"
#include "analysis/support/wording.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"

namespace assay::compare {
namespace {

bool is_host(std::string_view key) { return is_one_of(key, {"host_name", "host"}); }
bool is_identity(std::string_view key) {
  return key.ends_with("uuid") || key.ends_with("serial") || key.ends_with("pci_address");
}

// Whether Google Benchmark or assay writes it. Any other key may hold anything.
bool is_known(std::string_view key) {
  for (const std::string_view backend : backend_names) {
    const std::string prefix = fmt::format("{}_", backend);
    if (!key.starts_with(prefix)) continue;
    std::string_view name = key.substr(prefix.size());
    if (name.ends_with("_new")) name.remove_suffix(4);
    return std::ranges::count(device_fields(), name, &AnyField::name) > 0;
  }
  return key.starts_with("assay_") || is_host(key) ||
         is_one_of(key,
                   {"date", "executable", "num_cpus", "mhz_per_cpu", "cpu_scaling_enabled",
                    "aslr_enabled", "caches", "load_avg", "library_version", "library_build_type",
                    "json_schema_version", "rank", "host_number", "problem", follow_up_key});
}

// Of "PATH BUILD_ID; PATH BUILD_ID". A folder's name may hold spaces and semicolons.
std::string without_folders(const std::string& libraries) {
  std::vector<std::string> entries = split(replaced(libraries, "; /", "\n"), '\n');
  for (std::string& entry : entries) entry.erase(0, entry.rfind('/') + 1);
  return join(entries, "; ");
}

class Anonymiser {
 public:
  Anonymiser(const std::vector<Run*>& runs, const Anonymity& wanted) : wanted_(&wanted) {
    std::size_t hosts = 0;
    for (const Run* run : runs) {
      learn(run->context, hosts);
      for (const Facts& rank : run->ranks) learn(rank, hosts);
    }
    one_host_ = hosts <= 1;
  }

  std::string dropped_keys() const { return join({dropped_.begin(), dropped_.end()}, ", "); }

  void clean(Run& run) {
    if (one_host_ && wanted_->identities == Identities::dropped && !is_wanted("host_name"))
      run.context.erase("host_name");
    clean(run.context);
    std::erase_if(run.context_json, [&](const auto& entry) {
      return drops(entry.first) || (has_stand_in(entry.first) && !is_wanted(entry.first));
    });
    for (Facts& rank : run.ranks) clean(rank);
    for (Result& result : run.cases) clean(result);
  }

 private:
  void clean(Result& result) const {
    for (const char* command : {"rerun_command", "reproducer"}) result.texts.erase(command);
    result.message = cleaned(result.message);
    for (const auto& [key, text] : result.texts) result.texts.set(key, cleaned(text));
    for (FailedLink& link : result.failed_links) link.message = cleaned(link.message);
    for (auto& [rank, message] : result.rank_messages) message = cleaned(message);
  }

  bool is_wanted(const std::string& key) const {
    return std::ranges::count(wanted_->kept_keys, key) > 0;
  }
  bool names_a_host(std::string_view key) const {
    return is_host(key) || key == wanted_->machine_key;
  }
  bool has_stand_in(std::string_view key) const {
    return names_a_host(key) ||
           (is_identity(key) && is_known(key) && wanted_->identities == Identities::numbered);
  }

  bool drops(const std::string& key) {
    if (is_wanted(key) || has_stand_in(key)) return false;
    if (is_known(key)) return is_identifying(key);
    dropped_.insert(key);
    return true;
  }

  // Names of hosts and hexadecimal ids mean the same in capitals.
  void learn(const Facts& facts, std::size_t& hosts) {
    for (const auto& [key, text] : facts) {
      const std::string value = lower_case(text);
      if (value.empty() || stand_ins_.contains(value)) continue;
      if (is_identity(key)) {
        stand_ins_[value] = has_stand_in(key) ? fmt::format("id-{}", ++ids_) : "(id)";
      }
      if (!names_a_host(key)) continue;
      const std::string alias = stand_ins_[value] = fmt::format("host-{}", ++hosts);
      stand_ins_.try_emplace(value.substr(0, value.find('.')), alias);
    }
  }

  void clean(Facts& facts) {
    std::erase_if(facts, [&](const auto& entry) { return drops(entry.first); });
    for (auto& [key, value] : facts) {
      if (is_wanted(key) || value.empty()) continue;
      // A host may be called "gpu" or "cuda": the facts that results are matched by stay whole.
      if (has_stand_in(key)) {
        value = stand_ins_.at(lower_case(value));
      } else if (backend_fact_name(key) == "libraries") {
        value = cleaned(without_folders(value));
      } else if (key.ends_with("_edited_kernels")) {
        value = count_of(split(value, ',').size(), "file");
      } else if (!key.ends_with("_device") && !key.ends_with("_device_type") &&
                 key != "assay_size") {
        value = cleaned(value);
      }
    }
  }

  static std::size_t path_start(std::string_view word) {
    for (std::size_t at = 0; at < word.size(); ++at) {
      const std::string_view rest = word.substr(at);
      const std::string_view before = word.substr(0, at);
      const bool may_start = at == 0 || before.ends_with('=') || before.ends_with(':') ||
                             is_one_of(before, {"-I", "-L"});
      const bool is_path = (rest.starts_with('/') && rest.size() > 1) || rest.starts_with("~/") ||
                           rest.starts_with("./") || rest.starts_with("../") ||
                           rest.substr(1).starts_with(":\\");
      if (may_start && is_path) return at;
    }
    return std::string_view::npos;
  }

  std::string cleaned_word(std::string_view word) const {
    if (const auto at = path_start(word); at != std::string_view::npos) {
      return cleaned_word(word.substr(0, at)) + "(path)";
    }
    // The longest secret that starts and ends at a boundary, as in "node7:1234" or "host=node7.".
    constexpr std::size_t longest_secret = 256;
    const auto inside_a_word = [&](std::size_t at) {
      return at > 0 && at < word.size() &&
             std::isalnum(static_cast<unsigned char>(word[at - 1])) != 0 &&
             std::isalnum(static_cast<unsigned char>(word[at])) != 0;
    };
    const std::string lower = lower_case(std::string(word));
    std::string result;
    for (std::size_t at = 0; at < word.size();) {
      std::size_t length = inside_a_word(at) ? 0 : std::min(word.size() - at, longest_secret);
      while (length > 0 && (inside_a_word(at + length) ||
                            !stand_ins_.contains(std::string_view(lower).substr(at, length))))
        --length;
      result += length > 0 ? fact(stand_ins_, lower.substr(at, length)) : std::string(1, word[at]);
      at += std::max<std::size_t>(length, 1);
    }
    return result;
  }

  std::string cleaned(std::string_view text) const {
    std::string result;
    while (!text.empty()) {
      std::size_t end = std::min(text.find_first_of(" \t\n,;()[]<>'\""), text.size());
      // A path may hold spaces, so it runs to its quote, or else to the next option or clause.
      if (path_start(text.substr(0, end)) != std::string_view::npos) {
        const bool is_quoted = result.ends_with('\'') || result.ends_with('"');
        end = std::min(text.find('\n'), text.size());
        end = is_quoted ? std::min(end, text.find(result.back()))
                        : std::min({end, text.find(" -"), text.find(": "), text.find("; ")});
      }
      result.append(cleaned_word(text.substr(0, end))).append(text.substr(end, 1));
      text.remove_prefix(std::min(end + 1, text.size()));
    }
    return result;
  }

  const Anonymity* wanted_;
  std::set<std::string> dropped_;
  Facts stand_ins_;
  std::size_t ids_ = 0;
  bool one_host_ = true;
};

}  // namespace

bool is_identifying(std::string_view key) {
  return is_host(key) || is_identity(key) || is_one_of(key, {"executable", "assay_command_line"});
}

std::string anonymise(const std::vector<Runs*>& sides, const Anonymity& wanted) {
  std::vector<Run*> runs;
  for (Runs* side : sides) {
    for (Run& run : *side) runs.push_back(&run);
  }
  for (const std::string& key : wanted.kept_keys) {
    const auto has_key = [&](const Run* run) {
      return run->context.contains(key) || run->context_json.contains(key);
    };
    if (std::ranges::none_of(runs, has_key))
      throw UsageError(fmt::format("--keep-context={} is in no run's context", key));
  }
  Anonymiser anonymiser(runs, wanted);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    anonymiser.clean(*runs[i]);
    runs[i]->path = fmt::format("run-{}", i + 1);
  }
  return anonymiser.dropped_keys();
}

}  // namespace assay::compare
