#include "harness/devices/kept_builds.hpp"

#include <fmt/format.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "harness/worker/json_fields.hpp"

namespace assay {
namespace {

namespace fs = std::filesystem;

fs::path cache_folder() {
  for (const auto& [variable, below] :
       {std::pair("XDG_CACHE_HOME", "assay"), {"HOME", ".cache/assay"}}) {
    if (const char* value = std::getenv(variable); value != nullptr && *value == '/')
      return fs::path(value) / below;
  }
  return {};
}

}  // namespace

KeptBuilds::KeptBuilds(DeviceUnderTest& device, const std::vector<Case>& cases) : device_(&device) {
  const Options& options = device.options();
  const fs::path folder = cache_folder();
  const auto is_as_shipped = [&](const Case& one) { return options.runs_as_shipped(one); };
  if (!options.has_probes() || folder.empty() || !std::ranges::all_of(cases, is_as_shipped)) return;
  const Facts facts = device.context();
  std::string all = ASSAY_VERSION;
  for (field::Text* part : {&field::device, &field::architecture, &field::driver, &field::compiler,
                            &field::build_options, &field::kernel_hash})
    all += fact(facts, device.info.backend + "_" + part->name) + "\n";
  // Where the driver compiles, it keeps the code itself, and this only says that it has.
  if (!device.info.traits().compiles_in_context)
    all += fact(facts, device.info.backend + "_libraries");
  for (const Case& one : cases) all += one.name();
  path_ = folder / text_hash(all);
}

// A file is a hash and then what it is of. Damaged code would be taken for a faulty card.
bool KeptBuilds::load() const {
  std::ifstream file(path_, std::ios::binary);
  std::string hash;
  std::ostringstream bytes;
  if (!std::getline(file, hash) || !(bytes << file.rdbuf()) || text_hash(bytes.view()) != hash)
    return false;
  nlohmann::json::from_cbor(bytes.view()).get_to(device_->early_builds);
  return true;
}

void KeptBuilds::save() const {
  if (path_.empty() || device_->early_builds.empty()) return;
  std::string bytes;
  nlohmann::json::to_cbor(nlohmann::json(device_->early_builds), bytes);
  std::error_code ignored;
  fs::create_directories(fs::path(path_).parent_path(), ignored);
  const std::string draft = fmt::format("{}.{}", path_, syscall(SYS_gettid));
  std::ofstream(draft, std::ios::binary) << text_hash(bytes) << '\n' << bytes;
  fs::rename(draft, path_, ignored);
}

}  // namespace assay
