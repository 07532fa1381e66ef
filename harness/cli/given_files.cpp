#include "harness/cli/given_files.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"

namespace assay {

const InputFile& GivenFiles::hashed(const std::string& path) {
  const auto [entry, is_new] = files_.try_emplace(path, InputFile{path, name_in_cases(path)});
  try {
    if (is_new) entry->second = InputFile::at(path);
  } catch (const BadInput& error) {
    problems_[path] = error.what();
  }
  return entry->second;
}

std::vector<InputFile> GivenFiles::named(const Axis& axis, const std::vector<std::string>& values) {
  const auto is_word = [&](const std::string& text) {
    return std::ranges::count(axis.words, text) > 0;
  };
  std::vector<InputFile> files;
  for (const std::string& value : values) {
    if (!is_word(value)) files.push_back(hashed(value));
  }
  for (const std::vector<InputFile> plain = files; InputFile & file : files) {
    const auto is_namesake = [&](const InputFile& other) {
      return other.name == file.name && other.hash != file.hash;
    };
    if (is_word(file.name) || std::ranges::any_of(plain, is_namesake))
      file.name += "-" + file.hash.substr(0, 8);
  }
  return files;
}

void GivenFiles::vet(const Axis& axis, const InputFile& file) {
  if (problems_.contains(file.path)) {
    throw UsageError(fmt::format("--axis: {}; {} must be {}", problems_[file.path], axis.key,
                                 axis.words.empty() ? "a file" : "a file or " + axis.rule_text()));
  }
  const auto judge = axis.files.value_or(FileRule()).vet;
  if (judge == nullptr || std::ranges::count(passed_[file.path], judge) > 0) return;
  judge(file);
  passed_[file.path].push_back(judge);
}

}  // namespace assay
