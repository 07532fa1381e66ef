#include "harness/supervisor/run_context.hpp"

#include <fmt/format.h>

#include "analysis/support/wording.hpp"
#include "harness/ranks/message.hpp"
#include "harness/report/host_context.hpp"

namespace assay {

Run describe_command(const Options& options, const Team& team) {
  Run run;
  if (team.is_lead()) describe_host(options.program, run);
  run.context.insert({{"assay_schema", "1"},
                      {"assay_version", ASSAY_VERSION},
                      {"assay_command_line", options.command_line}});
  if (options.has_probes()) run.context["assay_check"] = name_of(options.check());
  if (options.stress_seconds)
    run.context["assay_stress_seconds"] = fmt::format("{}", *options.stress_seconds);
  if (options.expected_devices > 0)
    run.context["assay_expected_devices"] = std::to_string(options.expected_devices);
  if (const std::string& model = options.judging.expectations.model; !model.empty())
    run.context["assay_expected_model"] = model;
  if (options.uses_host_clock) run.context["assay_clock"] = options.check_only ? "none" : "host";
  run.context.insert(options.context.begin(), options.context.end());
  return run;
}

Run describe_trouble(const char* key, const std::string& reasons) {
  std::string line;
  for (const std::string& part : split(reasons, '\n'))
    append(line, line.ends_with(':') ? " " : "; ", trimmed(part));
  return line.empty() ? Run() : Run{.context = {{key, line}}};
}

Facts describe_placement(const std::vector<DeviceInfo>& devices, Team& team, Workers& workers) {
  Facts placement;
  if (!team.place().is_launched) return placement;
  for (const DeviceInfo& device : devices) {
    Facts facts = team.communicator().binding(device.pci_address);
    facts["like_devices"] = std::to_string(workers.count_like(device));
    for (const auto& [key, value] : facts) placement[device.backend + "_" + key] = value;
  }
  return placement;
}

Facts own_device_facts(Facts placement, const DevicesUnderTest& devices) {
  for (const auto& [backend, device] : devices) placement.merge(device.context());
  return placement;
}

Run describe_devices(Facts own, Team& team) {
  Run run{.context = std::move(own)};
  if (!team.place().is_job) return run;
  run.ranks = gather_values(team, run.context);
  run.context["assay_ranks"] = std::to_string(team.place().size);
  if (team.is_lead()) run.ranks = team.roster().describe(std::move(run.ranks));
  return run;
}

Context opening_context(const Options& options, const Plan& plan, Facts own, Team& team) {
  Context context{.run = describe_command(options, team), .devices = plan.devices};
  Run devices = describe_devices(std::move(own), team);
  context.run.context.merge(devices.context);
  context.run.context["assay_size"] = to_string(plan.size);
  context.run.ranks = std::move(devices.ranks);
  if (team.is_lead() && team.place().is_job) context.banner = team.roster().banner();
  if (!options.kernels.edited.empty()) context.banner.push_back(options.kernels.remark());
  for (const Case& selected : plan.cases) context.case_names.push_back(selected.name());
  return context;
}

}  // namespace assay
