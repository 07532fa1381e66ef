#include "harness/supervisor/kernel_export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <set>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "fixtures/device/offline_kernels.hpp"
#include "fixtures/workload/dry_run.hpp"
#include "harness/cli/plan.hpp"
#include "harness/ranks/team.hpp"
#include "harness/report/console.hpp"

namespace assay {
namespace {

/// An FPGA of either vendor, with room for any case.
DeviceInfo any_fpga() {
  constexpr std::size_t memory = 1024 * gibi;
  const auto backend = std::ranges::find(known_backends(), true, &BackendTraits::reaches_fpgas);
  return {.backend = std::string(backend->name),
          .name = "any FPGA",
          .vendor = "Intel or Xilinx",
          .kind = DeviceKind::accelerator,
          .memory_bytes = memory,
          .max_buffer_bytes = memory,
          .local_bytes = mebi,
          .max_group_size = 1024,
          .compute_units = 1,
          .has_f64 = true};
}

/// What a kernel's source and flags depend on.
struct Target {
  DeviceInfo info;
  std::vector<std::string> build_options;
};

Target fpga_target(const Options& options) {
  Target target{any_fpga(), {"-cl-std=CL1.2"}};
  target.build_options.insert(target.build_options.end(), options.build_options.begin(),
                              options.build_options.end());
  return target;
}

/// Throws Skip if the target cannot run the case.
std::vector<ProgramSource> programs_of(const Case& selected, const Target& target,
                                       const Options& options) {
  return programs_of(
      selected.params(target.info, options.tuning_for(selected.name())),
      {.extra_options = target.build_options, .edited_kernels = options.kernels.edited});
}

class Folder {
 public:
  explicit Folder(std::string path) : path_(std::move(path)) {
    std::error_code error;
    std::filesystem::create_directories(path_, error);
    if (error) throw UsageError(fmt::format("--export-kernels={}: {}", path_, error.message()));
  }

  void add(const Case& selected, const ProgramSource& source) {
    const std::string name = offline_name(source);
    index_ += selected.name() + "\t" + name + "\n";
    if (!names_.insert(name).second) return;
    write(name + std::string(traits_of(selected.backend).source_extension), source.text);
    std::vector<std::string> flags = source.options;
    flags.insert(flags.end(), source.offline_flags.begin(), source.offline_flags.end());
    write(name + ".flags", join(flags, "\n") + "\n");
  }

  /// Adds to the index, so that several exports can share the folder.
  void write_index() const {
    std::set<std::string> lines;
    std::ifstream earlier(path_ + "/cases.tsv");
    for (std::string line; std::getline(earlier, line);) lines.insert(line);
    for (const auto& line : split(index_, '\n')) lines.insert(line);
    lines.erase("");
    std::string text;
    for (const auto& line : lines) text += line + "\n";
    write("cases.tsv", text);
  }

  std::size_t programs() const { return names_.size(); }

 private:
  void write(const std::string& name, const std::string& text) const {
    OutputFile(path_ + "/" + name).replace([&](std::ostream& out) { out << text; });
  }

  std::string path_;
  std::set<std::string> names_;
  std::string index_;
};

}  // namespace

std::string export_kernels(const Discovery& found, Workers& workers) {
  const Options& options = workers.options();
  const bool for_fpga = options.devices.size() == 1 && lower_case(options.devices[0]) == "fpga";
  Communicator alone;
  JobControl control;
  const auto devices = for_fpga ? std::vector{any_fpga()} : select_devices(found, options.devices);
  const TeamDevices team = Team(alone, control).enrol(devices, "");
  const Plan plan =
      make_plan(options, {team.backends, team.suits_large}, devices, workers.suite().benchmarks());
  for (const std::string& warning : plan.warnings) complain("warning: " + warning);
  std::map<std::string, Target> targets{{any_fpga().backend, fpga_target(options)}};
  if (!for_fpga) {
    DevicesUnderTest opened = watch_devices(workers, plan.devices);
    open_devices(opened);
    for (const auto& [backend, device] : opened)
      targets[backend] = {device.info, device.build_options()};
  }

  Folder folder(options.export_kernels);
  std::string remarks = options.kernels.remark();
  if (!remarks.empty()) remarks = printable(remarks) + "\n";
  std::size_t exported = 0;
  for (const Case& selected : plan.cases) {
    std::vector<ProgramSource> sources;
    try {
      try {
        sources = programs_of(selected, targets.at(selected.backend), options);
      } catch (const NeedsFpga&) {
        if (!traits_of(selected.backend).reaches_fpgas) throw;
        sources = programs_of(selected, fpga_target(options), options);
      }
    } catch (const Skip& skip) {
      remarks += fmt::format("skipped {}: {}\n", selected.name(), skip.what());
    } catch (const std::exception& error) {
      throw std::runtime_error(fmt::format("cannot export {}: {}", selected.name(), error.what()));
    }
    for (const auto& source : sources) folder.add(selected, source);
    if (!sources.empty()) ++exported;
  }
  folder.write_index();
  return fmt::format("{}wrote {} programs for {} of {} cases; {}/cases.tsv says which is whose\n",
                     remarks, folder.programs(), exported, plan.cases.size(),
                     printable(options.export_kernels));
}

}  // namespace assay
