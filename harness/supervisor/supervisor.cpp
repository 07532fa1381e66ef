#include "harness/supervisor/supervisor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstring>

#include "analysis/case_name.hpp"
#include "fixtures/workload/parallel.hpp"
#include "harness/cli/case_folders.hpp"
#include "harness/cli/rerun.hpp"
#include "harness/devices/early_builds.hpp"
#include "harness/ranks/blame.hpp"
#include "harness/ranks/placement.hpp"
#include "harness/supervisor/benchmark_runner.hpp"
#include "harness/supervisor/burn_in.hpp"
#include "harness/supervisor/run_context.hpp"
#include "harness/tuner/autotune.hpp"

namespace assay {
std::string usage_error_of(const std::function<void()>& action) {
  try {
    action();
    return {};
  } catch (const UsageError& error) {
    return error.what();
  }
}

Supervisor::Supervisor(const Options& options, const Suite& suite, Team& team)
    : options_(&options),
      team_(&team),
      report_(options.display, options.file, options.out_path, options.judging, team.is_lead()),
      watchdog_({.interrupted = [this](int signal) { interrupted(signal); },
                 .expired = [this] { expired(); }},
                team.place().owns_process),
      workers_(suite, options) {
  allow_for_housekeeping();
}

int Supervisor::with_team(Team& other, const std::function<int()>& action) {
  const std::shared_ptr<Team> restorer(team_.exchange(&other),
                                       [this](Team* usual) { team_ = usual; });
  return action();
}

void Supervisor::claim_output() {
  team().together([&] { report_.claim_output(describe_command(*options_, team())); });
}

TeamDevices Supervisor::enrol(const std::vector<DeviceInfo>& devices, const std::string& problem,
                              bool has_driver_failed) {
  try {
    return team().enrol(devices, problem);
  } catch (const SharedError& error) {
    if (options_->health && options_->command == Command::run) {
      report_.update(describe_absence(error.what()));
      report_.abandon("no device could be used");
      throw SharedError(error.what(), exit_status_for(Health::unhealthy));
    }
    if (team().any(has_driver_failed) && options_->command == Command::run)
      report_.abandon("no device could be used");
    throw;
  }
}

int Supervisor::run(Plan plan, const std::string& problem) {
  plan_ = std::move(plan);
  team().together([&] { claim_case_folders(*options_); });
  open(problem);
  if (options_->autotune_seconds) {
    note_sensors();
    allow_any_time();  // it puts a limit on each request
    return autotune(plan_.cases, devices_, workers_, report_,
                    started_ + *options_->autotune_seconds);
  }
  placement_ = describe_placement(plan_.devices, team(), workers_);
  begin_report();
  compile_ahead();
  std::vector<Case> timed = plan_.cases;
  std::vector<Case> stressed = plan_.cases;
  std::erase_if(timed, [](const Case& one) { return one.benchmark->role == Role::stress; });
  std::erase_if(stressed, [](const Case& one) { return one.benchmark->role != Role::stress; });
  measure(timed, options_->effort);
  measure(stressed, {.runs = 1});
  return finish();
}

int Supervisor::print(const std::string& text) {
  allow_any_time();  // a pager on standard output may make us wait
  return report_.print(text);
}

void Supervisor::allow(double seconds) {
  watchdog_.arm(seconds + team().control().grace_seconds());
}

void Supervisor::allow_case(double seconds, const Case& which) {
  is_timing_links_ = which.benchmark->is_about_links();
  for (auto& [backend, device] : devices_) device.allow(seconds);
  // A worker that takes too long costs one case. The watchdog ends the run, so it waits longer.
  const bool has_worker = !options_->in_process && !which.benchmark->is_across_ranks;
  allow(has_worker ? 1.1 * seconds + longest_worker_exit + 2 : seconds);
}

// Enough for a worker to end, and for each back end's next one to list its devices and open one.
void Supervisor::allow_for_housekeeping() {
  allow((options_->in_process ? 1 : 4) * options_->housekeeping_seconds());
}

void Supervisor::interrupted(int signal) {
  const char* const name = signal == SIGINT ? "INT" : signal == SIGHUP ? "HUP" : "TERM";
  std::string reason = fmt::format("stopped by SIG{}", name);
  const Blame blame = blame_for_exit(team().roster(), team().control().announce_exit());
  report_.update({.context = blame.lost.context()});
  report_.abandon(join_nonempty({reason, blame.row.message}, "; "));
}

void Supervisor::expired() {
  if (team().is_lead()) {
    Blame blame;
    if (team().place().is_job) {
      blame = blame_for_timeout(team().roster(), std::string(backend_of(report_.running_case())),
                                team().control().call_roll(), is_timing_links_);
    }
    report_.update({.context = blame.lost.context()});
    report_.time_out(blame.row);
  } else {
    complain(team().name(0) + " does not answer; the result file has the finished cases");
  }
  team().control().abort(1);
}

void Supervisor::report_failed_meeting(const mpi::RollAnswers& answers) {
  const Roster roster = roster_from(answers);
  const Blame blame = blame_for_lost_contact(roster, "", answers);
  if (options_->command == Command::run) claim_output();
  report_.update({.context = blame.lost.context(),
                  .ranks = roster.describe(std::vector<Facts>(answers.size()))});
  report_.abandon(
      join_nonempty({"the ranks cannot all reach each other", blame.row.message}, ": "));
}

void Supervisor::open(std::string problem) {
  const bool is_tried = !plan_.devices.empty();
  // Every rank looks before any opens its device, which may be the same one.
  std::map<std::string, std::string> others;
  for (const DeviceInfo& info : plan_.devices)
    others[info.backend] = others_before_opening(find_sensors(info)->occupancy());
  team().agree(Outcome::measured);
  if (problem.empty()) {
    problem = plan_.devices.empty()
                  ? "no device of the selected cases' back end"
                  : usage_error_of([&] { devices_ = open_devices(workers_, plan_.devices); });
  }
  if (devices_.empty()) plan_.devices.clear();
  team_devices_ = enrol(plan_.devices, problem, is_tried && devices_.empty());
  for (auto& [backend, device] : devices_) {
    device.sharers = team_devices_.sharers.at(backend);
    device.monitor.note_others(others[backend]);
  }

  const auto& backends = team_devices_.backends;
  const auto has_no_device = [&](const Case& one) {
    return std::ranges::count(backends, one.backend) == 0;
  };
  std::erase_if(plan_.cases, has_no_device);
  team().together([&] {
    if (plan_.cases.empty()) throw UsageError("no device could be opened for the selected cases");
  });

  if (!team().any(!devices_.empty() && devices_.begin()->second.exclusive_twin != nullptr)) return;
  note("a card admits one context at a time, so the back ends run one after the other");
  std::stable_partition(plan_.cases.begin(), plan_.cases.end(),
                        [&](const Case& one) { return one.backend == backends.front(); });
}

void Supervisor::begin_report() {
  const Context context = opening_context(*options_, plan_, own_device_facts(placement_, devices_),
                                          team(), team_devices_.absentees);
  team().together([&] { report_.begin(context); });
  if (!team_devices_.absentees.empty()) report_.fault(team_devices_.absentees);
  for (const auto& text : plan_.faults) report_.fault(text, /*costs_cases=*/true);
  for (const auto& text : team_devices_.notes) note(text);
  if (team().is_lead() && team().place().is_launched) {
    for (const auto& text : placement_notes(context.run, options_->out_path)) note(text);
  }
  note_sensors();
}

void Supervisor::note_sensors() {
  for (const auto& backend : team_devices_.backends) {
    const DeviceUnderTest* device = device_of(devices_, backend);
    const std::string text =
        team().digest(device != nullptr ? join(device->monitor.notes(), "; ") : "", backend);
    if (!text.empty()) note(fmt::format("{}: {}", backend, text));
  }
}

// A launcher's ranks have the cores in use already.
void Supervisor::compile_ahead() {
  if (options_->in_process || team().place().is_launched) return;
  allow_any_time();  // it puts a limit on each request
  report_.status("compiling", /*interval=*/INFINITY);
  const auto own = build_early(devices_, plan_.cases, usable_cores() / team().place().size);
  if (const std::string losses = team().digest(join(own, "\n")); !losses.empty())
    note(losses, "warning");
  allow_for_housekeeping();
}

void Supervisor::measure(const std::vector<Case>& cases, const Effort& effort) {
  if (cases.empty()) return;
  const double usual = effort.min_seconds.value_or(plan_.size == SizeSet::tiny ? 0.005
                                                   : options_->has_probes()    ? 0.01
                                                                               : 0.05);
  std::map<std::string, double> min_seconds;
  for (const auto& backend : team_devices_.backends) {
    const DeviceUnderTest* device = device_of(devices_, backend);
    min_seconds[backend] =
        team().max(std::max(usual, device != nullptr ? device->monitor.shortest_window() : 0));
  }

  std::vector<Job> jobs;
  jobs.reserve(cases.size());
  for (const Case& selected : cases) {
    std::unique_ptr<Measurement> measurement;
    if (selected.benchmark->role == Role::stress) {
      const double seconds = options_->stability_seconds() / static_cast<double>(cases.size());
      measurement =
          std::make_unique<BurnIn>(selected, devices_, team(), *options_, seconds, report_);
    } else {
      measurement = std::make_unique<Measurement>(selected, device_of(devices_, selected.backend),
                                                  team(), options_->check_only);
    }
    jobs.push_back({.measurement = std::move(measurement),
                    .runs = effort.runs > 0 ? effort.runs : selected.benchmark->fixed_runs,
                    .min_seconds = min_seconds[selected.backend]});
  }
  const Case* running = nullptr;
  run_jobs(jobs, effort, team(),
           {.opening = [&](const Job&) { allow_for_housekeeping(); },
            .started =
                [&](const Job& job) {
                  running = &job.measurement->which();
                  report_.starting(job.measurement->row());
                  allow_case(options_->timeout.value_or(usual_timeout), *running);
                },
            .progressed =
                [&] {
                  // A burn-in lasts as long as it was asked to, whatever the limit.
                  const bool is_burn_in = running->benchmark->role == Role::stress;
                  if (!options_->timeout || is_burn_in)
                    allow_case(options_->timeout.value_or(usual_timeout) + burn_in_stretch_seconds,
                               *running);
                },
            .repeated = [&](const Job& job,
                            const Result& row) { report_.keep(job.measurement->so_far(), row); },
            .finished =
                [&](const Job& job, CaseReport report) {
                  add(job.measurement->which(), std::move(report));
                  // With interleaving, another case may be in the middle of its repetitions.
                  if (running != &job.measurement->which())
                    allow_case(options_->timeout.value_or(usual_timeout), *running);
                }});
}

void Supervisor::add(const Case& which, CaseReport report) {
  allow_for_housekeeping();
  look_for_others(which);
  tell_news();
  if (team().is_lead() && report.common.outcome == Outcome::failed) {
    const auto& failed = report.common.rank_messages;
    const Rank& rank = team().roster().ranks().at(failed.empty() ? 0 : failed.begin()->first);
    const std::string command =
        rerun_command(*options_, plan_, which, fact(rank.devices, which.backend + "_selector"),
                      team().place().size);
    report.common.texts.set("rerun_command", command);
    report.details.push_back("to run it alone: " + command);
  }
  if (team().is_lead()) allow_any_time();
  report_.add(report);
  report_.update({.context = own_device_facts(placement_, devices_)});
  allow_for_housekeeping();
  write_reproducers(which);
}

// In a team's ordinary run, other ranks open this device too, for the cases that have two.
void Supervisor::look_for_others(const Case& which) {
  DeviceUnderTest* const device = device_of(devices_, which.backend);
  const bool keeps_to_its_own = options_->has_probes();
  if (device == nullptr || (team().place().is_job && !keeps_to_its_own)) return;
  device->monitor.look_for_others(device->sharers * devices_.size());
}

void Supervisor::write_reproducers(const Case& which) {
  DeviceUnderTest* const device = device_of(devices_, which.backend);
  const std::string folder = reproducer_folder(*options_, which.name(), team().rank_in_job());
  const std::string own = device != nullptr ? device->write_reproducer(which, folder) : "";
  if (team().any(!own.empty())) note(team().digest(own));
  allow_for_housekeeping();
}

void Supervisor::tell_news() {
  const auto news = [&](std::string DeviceUnderTest::*kind) {
    std::string own;
    for (const auto& [backend, device] : devices_) {
      if (!(device.*kind).empty() && told_.insert(device.*kind).second)
        append(own, "; ", device.*kind);
    }
    return team().any(!own.empty()) ? team().digest(own) : "";
  };
  if (const std::string text = news(&DeviceUnderTest::clock_diagnosis); !text.empty()) note(text);
  if (const std::string text = news(&DeviceUnderTest::loss); !text.empty())
    report_.fault(text, /*costs_cases=*/true);
}

int Supervisor::finish() {
  for (auto& [backend, device] : devices_) device.monitor.recount();
  report_.update(describe_devices(own_device_facts(placement_, devices_), team()));
  if (team().is_lead()) allow_any_time();
  report_.finish();
  allow_for_housekeeping();
  for (auto& [backend, device] : devices_) device.dismiss_worker();
  devices_.clear();  // a driver can hang here too
  // Only the lead has the verdict of --health.
  return static_cast<int>(
      team().max(options_->health && !team().is_lead() ? 0 : report_.exit_status()));
}

}  // namespace assay
