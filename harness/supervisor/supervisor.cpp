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
#include "harness/devices/host_trouble.hpp"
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
                 .expired = [this] { return expired(); }},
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

void Supervisor::record_trouble(const std::string& absentees) {
  if (survey_ == nullptr) return;
  report_.update(describe_trouble(
      "assay_absent", join_nonempty({team().digest(survey_->absent), absentees}, "\n")));
  report_.update(describe_trouble("assay_host_trouble", team().digest(survey_->host_trouble)));
}

int Supervisor::give_up(const std::string& trouble) {
  report_.update(
      describe_trouble("assay_host_trouble", join_nonempty({tight_limit(), trouble}, "\n")));
  report_.abandon(trouble);
  return report_.exit_status();
}

TeamDevices Supervisor::enrol(const std::vector<DeviceInfo>& devices, const std::string& problem,
                              bool has_driver_failed) {
  try {
    return team().enrol(devices, problem);
  } catch (const SharedError& error) {
    if (survey_ != nullptr &&
        (options_->health || !survey_->absent.empty() || !survey_->host_trouble.empty())) {
      const bool is_expected = !options_->devices.empty() || options_->expected_devices > 0 ||
                               !options_->judging.expected.empty() ||
                               !options_->judging.expectations.model.empty();
      record_trouble(is_expected && survey_->host_trouble.empty() ? error.what() : "");
      report_.abandon(is_expected || !survey_->absent.empty() ? "no device could be used"
                                                              : "no GPU was found");
      throw SharedError(error.what(), team_status());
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
  const auto measure_those = [&](const Effort& effort, const auto& is_wanted) {
    std::vector<Case> cases = plan_.cases;
    std::erase_if(cases, [&](const Case& one) { return !is_wanted(*one.benchmark); });
    measure(cases, effort);
  };
  // The links come last in a check, since a host's ranks give their devices up for them.
  const auto is_last = [&](const Benchmark& one) {
    return options_->has_probes() && one.is_among_peers;
  };
  measure_those(options_->effort,
                [&](const Benchmark& one) { return one.role != Role::stress && !is_last(one); });
  measure_those({.runs = 1}, [](const Benchmark& one) { return one.role == Role::stress; });
  measure_those(options_->effort, is_last);
  return finish();
}

int Supervisor::print(const std::string& text) {
  allow_any_time();  // a pager on standard output may make us wait
  return report_.print(text);
}

void Supervisor::allow(double seconds) {
  const bool has_limit = options_->health && options_->command == Command::run;
  watchdog_.arm((has_limit ? options_->seconds_left() : seconds) +
                team().control().grace_seconds());
}

void Supervisor::allow_case(double seconds, const Case& which) {
  is_timing_links_ = which.benchmark->is_about_links();
  for (auto& [backend, device] : devices_) device.allow(seconds);
  // A worker that takes too long costs one case. The watchdog ends the run, so it waits longer.
  has_worker_ = !options_->in_process && !which.benchmark->is_across_ranks;
  allow(has_worker_ ? 1.1 * seconds + longest_worker_exit + 2 : seconds);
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

int Supervisor::expired() {
  // A worker that hangs has been found before this, so --health has only been too slow.
  if (options_->health && has_worker_ && !team().place().is_launched) {
    report_.abandon("its time ran out; raise --timeout");
  } else if (team().is_lead()) {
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
  const int status = options_->has_probes() && team().is_lead() ? report_.exit_status() : 1;
  team().control().abort(status);
  return status;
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

void Supervisor::leave_alone_if_need_be(DeviceUnderTest& device) const {
  if (survey_ == nullptr) return;
  if (const auto found = survey_->unlisted.find(device.info.pci_address);
      found != survey_->unlisted.end())
    return device.leave_alone(found->second);
  const bool is_anothers = options_->health && device.monitor.has_seen_others();
  if (options_->is_passive || is_anothers || device.monitor.state().has(field::unusable))
    device.leave_alone();
}

void Supervisor::open(std::string problem) {
  const bool is_tried = !plan_.devices.empty();
  if (problem.empty()) devices_ = watch_devices(workers_, plan_.devices);
  for (auto& [backend, device] : devices_) leave_alone_if_need_be(device);
  // Every rank has looked before any opens its device, which may be the same one.
  team().agree(Outcome::measured);
  if (problem.empty()) {
    problem = devices_.empty() ? "no device of the selected cases' back end"
                               : usage_error_of([&] { open_devices(devices_); });
  }
  workers_.dismiss_idle();
  if (!problem.empty()) devices_.clear();
  if (devices_.empty()) plan_.devices.clear();
  team_devices_ = enrol(plan_.devices, problem, is_tried && devices_.empty());
  for (auto& [backend, device] : devices_) device.sharers = team_devices_.sharers.at(backend);
  const auto can_be_loaded = [](const auto& entry) { return !entry.second.is_left_alone(); };
  if (!team().any(std::ranges::any_of(devices_, can_be_loaded))) return plan_.cases.clear();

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
  const Context context =
      opening_context(*options_, plan_, own_device_facts(placement_, devices_), team());
  record_trouble(options_->health ? team_devices_.absentees : "");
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
    const std::string text = team().digest(
        device != nullptr && !device->is_left_alone() ? join(device->monitor.notes(), "; ") : "",
        backend);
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
    // Emptying the cache takes far longer than a short run, and is not in its time.
    constexpr std::size_t most_cold_runs = 30;
    if (Job& job = jobs.back(); selected.is_cache_cold && job.runs == 0) {
      job.runs = 1;
      job.most_runs = most_cold_runs;
    }
  }
  const Case* running = nullptr;
  run_jobs(jobs, effort, team(),
           {.opening = [&](const Job&) { allow_for_housekeeping(); },
            .started =
                [&](const Job& job) {
                  running = &job.measurement->which();
                  report_.starting(job.measurement->row());
                  allow_case(options_->case_seconds(), *running);
                },
            .progressed =
                [&] {
                  // A burn-in lasts as long as it was asked to, whatever the limit.
                  const bool is_burn_in = running->benchmark->role == Role::stress;
                  if (!options_->timeout || is_burn_in || options_->health)
                    allow_case(options_->case_seconds() + burn_in_stretch_seconds, *running);
                },
            .repeated = [&](const Job& job,
                            const Result& row) { report_.keep(job.measurement->so_far(), row); },
            .finished =
                [&](const Job& job, CaseReport report) {
                  add(job.measurement->which(), std::move(report));
                  // With interleaving, another case may be in the middle of its repetitions.
                  if (running != &job.measurement->which())
                    allow_case(options_->case_seconds(), *running);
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
  if (!device->is_left_alone()) leave_alone_if_need_be(*device);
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
  // A busy host may keep a thread waiting for a second. The device has cooled after more.
  if (const double pause = team().max(longest_suspension());
      pause >= 1.5 && options_->has_probes() && !plan_.cases.empty())
    report_.update(describe_trouble("assay_host_trouble",
                                    fmt::format("the run was suspended for {:.0f} s", pause)));
  if (team().is_lead()) allow_any_time();
  report_.finish();
  allow_for_housekeeping();
  for (auto& [backend, device] : devices_) device.dismiss_worker();
  devices_.clear();  // a driver can hang here too
  return team_status();
}

// Only the lead has the verdict of a check.
int Supervisor::team_status() {
  return static_cast<int>(
      team().max(options_->has_probes() && !team().is_lead() ? 0 : report_.exit_status()));
}

}  // namespace assay
