#include "harness/supervisor/target_builds.hpp"

#include <fmt/format.h>

#include <typeinfo>

#include "fixtures/workload/fitting.hpp"
#include "harness/cli/case_folders.hpp"
#include "harness/cli/plan.hpp"
#include "harness/report/console.hpp"

namespace assay {
namespace {

std::unique_ptr<Device> open_target(const Backends& backends, const std::string& name,
                                    const Options& options) {
  const DeviceSettings settings{.extra_options = options.build_options,
                                .edited_kernels = options.kernels.edited,
                                .pins_staging = false};
  try {
    for (const auto& backend : backends) {
      if (auto device = backend->open_target(name, settings)) return device;
    }
  } catch (const Skip& no_compiler) {
    throw UsageError(fmt::format("--compile-for={}: {}", name, no_compiler.what()));
  }
  throw UsageError(fmt::format(
      "--compile-for takes targets such as sm_80, in a build with CUDA, and not '{}'", name));
}

/// What the compiler made of the kernels that one run launches. Throws as the case would.
std::string compile_case(const Case& which, Device& device, const Options& options) {
  if (which.benchmark->is_across_ranks) throw Skip("needs several ranks");
  const std::string folder = case_folder(options.keep_code, which.name(), std::nullopt);
  CaseCode code(folder.empty() ? "" : folder + "-" + device.info().name);
  FittedTrial fitted;
  try {
    code.watch_preparation([&] {
      fitted =
          prepare_to_fit(which.params(device.info(), options.tuning_for(which.name())), device);
    });
    code.watch_run(fitted.trial.run);
  } catch (const std::bad_cast&) {
    throw Skip("needs the back end's own calls, which need a device");
  }
  Figures figures = code.describe_run();
  if (!figures.numbers.contains("registers")) return "compiled";
  return fmt::format("compiled; {} registers, {} bytes spilled", figures.numbers["registers"],
                     figures.numbers["spill_bytes"]);
}

}  // namespace

int compile_for_targets(const Options& options, const Suite& suite,
                        const std::function<void(const std::string&)>& print) {
  const Backends backends = suite.make_backends();
  std::vector<std::pair<std::unique_ptr<Device>, Plan>> targets;
  for (const std::string& name : options.compile_targets) {
    auto device = open_target(backends, name, options);
    Plan plan =
        make_plan(options, {{device->info().backend}}, {device->info()}, suite.benchmarks());
    targets.emplace_back(std::move(device), std::move(plan));
  }
  for (const std::string& warning : targets.front().second.warnings)
    complain("warning: " + warning);
  claim_case_folders(options);

  std::size_t compiled = 0;
  std::size_t skipped = 0;
  std::size_t failed = 0;
  for (const auto& [device, plan] : targets) {
    for (const Case& which : plan.cases) {
      std::string outcome;
      try {
        outcome = compile_case(which, *device, options);
        ++compiled;
      } catch (const Skip& skip) {
        outcome = std::string("skipped: ") + skip.what();
        ++skipped;
      } catch (const std::exception& error) {
        outcome = std::string("FAILED: ") + error.what();
        ++failed;
      } catch (...) {
        outcome = "FAILED: it threw something that is no std::exception";
        ++failed;
      }
      print(printable(fmt::format("{} {}: {}\n", device->info().name, which.name(), outcome)));
    }
  }
  print(fmt::format("{} compiled, {} skipped, {} failed; nothing was run\n", compiled, skipped,
                    failed));
  return failed > 0 ? 1 : 0;
}

}  // namespace assay
