#include "tools/compare/anonymise.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "analysis/support/wording.hpp"
#include "base/text.hpp"

namespace assay::compare {
namespace {

bool is_host(std::string_view key) { return is_one_of(key, {"host_name", "host"}); }
bool is_identity(std::string_view key) {
  return key.ends_with("uuid") || key.ends_with("pci_address");
}

// Of "PATH BUILD_ID; PATH BUILD_ID". A folder's name may hold spaces and semicolons.
std::string without_folders(const std::string& libraries) {
  std::vector<std::string> entries = split(replaced(libraries, "; /", "\n"), '\n');
  for (std::string& entry : entries) entry.erase(0, entry.rfind('/') + 1);
  return join(entries, "; ");
}

class Anonymiser {
 public:
  Anonymiser(const std::vector<Run*>& runs, Identities identities) : identities_(identities) {
    std::size_t hosts = 0;
    for (const Run* run : runs) {
      learn(run->context, hosts);
      for (const Facts& rank : run->ranks) learn(rank, hosts);
    }
    one_host_ = hosts <= 1;
  }

  void clean(Run& run) const {
    if (one_host_ && identities_ == Identities::dropped) run.context.erase("host_name");
    clean(run.context);
    std::erase_if(run.context_json, [](const auto& entry) {  // free-form lists may hold anything
      return entry.second.find('"') != std::string::npos && entry.first != "caches";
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

  // Whether the key stays, with a stand-in for its value.
  bool is_kept(std::string_view key) const {
    return is_host(key) || (is_identity(key) && identities_ == Identities::numbered);
  }

  void learn(const Facts& facts, std::size_t& hosts) {
    for (const auto& [key, value] : facts) {
      if (value.empty() || stand_ins_.contains(value)) continue;
      if (is_identity(key)) {
        stand_ins_[value] = is_kept(key) ? fmt::format("id-{}", ++ids_) : "(id)";
      }
      if (!is_host(key)) continue;
      const std::string alias = stand_ins_[value] = fmt::format("host-{}", ++hosts);
      stand_ins_.try_emplace(value.substr(0, value.find('.')), alias);
    }
  }

  void clean(Facts& facts) const {
    std::erase_if(facts, [&](const auto& entry) {
      return is_identifying(entry.first) && !is_kept(entry.first);
    });
    for (auto& [key, value] : facts) {
      // A host may be called "gpu" or "cuda": the facts that results are matched by stay whole.
      if (is_kept(key) && !value.empty()) {
        value = stand_ins_.at(value);
      } else if (is_one_of(key, {"cuda_libraries", "opencl_libraries"})) {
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
    std::string result;
    for (std::size_t at = 0; at < word.size();) {
      std::size_t length = inside_a_word(at) ? 0 : std::min(word.size() - at, longest_secret);
      while (length > 0 &&
             (inside_a_word(at + length) || !stand_ins_.contains(word.substr(at, length))))
        --length;
      result += length > 0 ? fact(stand_ins_, word.substr(at, length)) : std::string(1, word[at]);
      at += std::max<std::size_t>(length, 1);
    }
    return result;
  }

  std::string cleaned(std::string_view text) const {
    std::string result;
    while (!text.empty()) {
      // In quotes, a path may hold spaces.
      const bool is_quoted_path =
          (result.ends_with('\'') || result.ends_with('"')) && path_start(text.substr(0, 4)) == 0;
      const std::string ends =
          is_quoted_path ? std::string{result.back(), '\n'} : " \t\n,;()[]<>'\"";
      const std::size_t end = std::min(text.find_first_of(ends), text.size());
      result.append(cleaned_word(text.substr(0, end))).append(text.substr(end, 1));
      text.remove_prefix(std::min(end + 1, text.size()));
    }
    return result;
  }

  Identities identities_;
  Facts stand_ins_;
  std::size_t ids_ = 0;
  bool one_host_ = true;
};

}  // namespace

bool is_identifying(std::string_view key) {
  return is_host(key) || is_identity(key) || is_one_of(key, {"executable", "assay_command_line"});
}

void anonymise(const std::vector<Runs*>& sides, Identities identities) {
  std::vector<Run*> runs;
  for (Runs* side : sides) {
    for (Run& run : *side) runs.push_back(&run);
  }
  const Anonymiser anonymiser(runs, identities);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    anonymiser.clean(*runs[i]);
    runs[i]->path = fmt::format("run-{}", i + 1);
  }
}

}  // namespace assay::compare
