#include "harness/supervisor/program.hpp"

#include <fmt/format.h>

#include <thread>

#include "analysis/support/wording.hpp"
#include "fixtures/device/peaks.hpp"
#include "harness/cli/health_plan.hpp"
#include "harness/cli/listings.hpp"
#include "harness/devices/host_trouble.hpp"
#include "harness/ranks/thread_team.hpp"
#include "harness/supervisor/kernel_export.hpp"
#include "harness/supervisor/supervisor.hpp"
#include "harness/supervisor/target_builds.hpp"

namespace assay {
namespace {

using Devices = std::vector<DeviceInfo>;

bool differs_from_lead(Team& team, const std::string& own) {
  const std::string hash = text_hash(own);
  return team.broadcast(hash) != hash;
}

/// Ranks that were given different commands would wait for each other at different points.
void require_same(Team& team, const std::string& own, const std::string& what) {
  const bool differs = differs_from_lead(team, own);
  team.together([&] {
    if (!differs) return;
    throw UsageError(
        what + " from rank 0's; give every rank the same program, flags and BENCHMARK_* variables");
  });
}

/// Each rank reads a file for itself, and its host may have another version.
void require_same_files(Team& team, const std::vector<Case>& cases) {
  std::vector<const InputFile*> files;
  std::vector<std::string> hashes;
  for (const Case& one : cases) {
    for (const auto& [key, file] : one.files) {
      files.push_back(&file);
      hashes.push_back(file.hash);
    }
  }
  const auto leads = split(team.broadcast(join(hashes, " ")), ' ');
  team.together([&] {
    for (std::size_t i = 0; i < std::min(files.size(), leads.size()); ++i) {
      if (hashes[i] != leads[i]) files[i]->refuse("it differs from rank 0's file");
    }
  });
}

/// The exit status of `action`, or of the error that it throws, which is said once.
int exit_status_after(Team& team, const std::function<int()>& action) {
  try {
    return action();
  } catch (const SharedError& error) {
    if (team.is_lead()) complain(error.what());
    return error.exit_status;
  } catch (const std::exception& error) {
    const std::string name = team.name(team.place().rank);
    complain(name.empty() ? error.what() : name + ": " + error.what());
    team.control().abort(exit_status_of(error));
    return exit_status_of(error);
  }
}

std::string every_hosts_devices(Team& team, const Discovery& found) {
  const auto tables = team.gather(team.place().turn == 0 ? device_table(found) : "");
  std::string text;
  for (std::size_t rank = 0; rank < tables.size(); ++rank) {
    if (tables[rank].empty()) continue;
    const std::string name = team.name(rank, "none");
    text += (name.empty() ? "" : printable(name) + " sees:\n") + tables[rank];
  }
  return text;
}

bool is_check(const Options& options) {
  return options.has_probes() && options.command == Command::run;
}

CommonGround common_ground(Team& team, const TeamDevices& all, const Devices& devices) {
  const DeviceInfo own = devices.empty() ? DeviceInfo() : devices.front();
  // A card that is only read has no size.
  const bool takes_part = own.memory_bytes > 0;
  const bool is_card = takes_part && own.kind == DeviceKind::gpu && !own.shares_host_memory;
  const double bytes = is_card ? static_cast<double>(own.memory_bytes) /
                                     static_cast<double>(all.sharers.at(own.backend))
                               : 0;
  return {.backends = all.backends,
          .suits_large = all.suits_large,
          .has_nvidia_card = team.any(own.compute_capability > 0),
          .has_peers = team.any(team.devices_of_host(takes_part ? own.identity() : "").size() > 1),
          .least_gpu_bytes = -team.max(takes_part ? -bytes : -1e18),
          .has_slow_f64 = team.any(is_card && specified_flops(own, Limit::f64) < 2.5e12)};
}

/// What one rank does once it knows its devices. `problem` says why it has none.
int plan_and_run(Supervisor& supervisor, const Survey& survey, const Devices& card,
                 const std::string& problem) {
  const Discovery& found = survey.found;
  Team& team = supervisor.team();
  const Options& options = supervisor.workers().options();
  if (is_check(options)) supervisor.know(survey);
  const Devices devices = options.health ? health_device(card) : card;
  const TeamDevices team_devices = supervisor.enrol(devices, problem, !found.crashes.empty());
  if (options.command == Command::list_devices)
    return supervisor.print(every_hosts_devices(team, found));

  const bool is_only_read =
      !devices.empty() &&
      (options.is_passive || survey.unlisted.contains(devices.front().pci_address));
  const CommonGround common = common_ground(team, team_devices, devices);
  Plan plan;
  if (team.any(!devices.empty() && !is_only_read)) {
    if (!options.axes.empty()) supervisor.allow_any_time();  // they may name large files
    team.together([&] {
      plan = make_plan(options, common, devices, supervisor.workers().suite().benchmarks());
    });
  }
  if (!options.axes.empty()) supervisor.allow_for_housekeeping();
  if (is_only_read) plan.devices = devices;
  require_same(team, case_list(plan.cases), "its cases differ");
  require_same_files(team, plan.cases);
  for (const std::string& warning : plan.warnings) supervisor.note(warning, "warning");
  // A crash has cost the run nothing if the user chose the devices that it does have.
  const std::string crashes = team.digest(problem.empty() ? join(found.crashes, "\n") : "");
  const bool costs_cases = options.command == Command::run && !options.health &&
                           (options.devices.empty() || options.wants_all_devices);
  if (!crashes.empty() && costs_cases) plan.faults.push_back(crashes);
  if (!crashes.empty() && !costs_cases) supervisor.note(crashes, "warning");

  if (options.command == Command::list_cases) return supervisor.print(case_list(plan.cases));
  if (options.command == Command::list_knobs) return supervisor.print(knob_list(plan));
  if (options.devices.empty() && !options.health && !found.advice.empty())
    supervisor.note(found.advice);
  if (options.devices.empty() && !options.health && !found.unusable.empty())
    supervisor.note(join(found.problems, "; "));
  return supervisor.run(std::move(plan), problem);
}

/// Each card gets a rank of a team of threads, and the calling thread is its lead.
int run_cards_at_once(Supervisor& lead, const Survey& survey, const std::vector<Devices>& cards) {
  ThreadTeam threads(cards.size());
  const auto take_part = [&](std::size_t rank) {
    ThreadRank member(threads, rank);
    Team team(member, member);
    return exit_status_after(team, [&] {
      if (rank == 0)
        return lead.with_team(team, [&] { return plan_and_run(lead, survey, cards[0], ""); });
      Supervisor supervisor(lead.workers().options(), lead.workers().suite(), team);
      return plan_and_run(supervisor, survey, cards[rank], "");
    });
  };
  std::vector<std::jthread> others;
  for (std::size_t rank = 1; rank < cards.size(); ++rank) others.emplace_back(take_part, rank);
  return take_part(0);
}

void refuse_to_tune_several(bool are_several) {
  if (are_several)
    throw UsageError("--autotune takes one device; its file then serves all of that model");
}

int carry_out(Supervisor& supervisor) {
  Team& team = supervisor.team();
  const Options& options = supervisor.workers().options();
  if (options.command == Command::reply) return supervisor.print(options.reply);
  const Suite& suite = supervisor.workers().suite();
  team.together([&] { suite.benchmarks(); });
  if (options.command == Command::list_workloads)
    return supervisor.print(workload_list(suite.benchmarks(), options.filter));
  if (options.command == Command::compile) {
    supervisor.allow_any_time();
    int status = 0;
    team.together([&] {
      if (team.is_lead())
        status = compile_for_targets(options, suite,
                                     [&](const std::string& text) { supervisor.print(text); });
    });
    return status;
  }
  if (options.command == Command::autotune)
    team.together(
        [&] { refuse_to_tune_several(team.place().size > 1 || options.wants_all_devices); });
  if (options.command == Command::run) supervisor.claim_output();

  const Survey survey = is_check(options) ? survey_cards(supervisor.workers())
                                          : Survey{supervisor.workers().discover()};
  const Discovery& found = survey.found;
  if (options.command == Command::export_kernels) {
    supervisor.allow_any_time();
    std::string summary;
    team.together([&] {
      if (team.is_lead()) summary = export_kernels(found, supervisor.workers());
    });
    return supervisor.print(summary);
  }

  std::vector<Devices> cards;
  const std::string problem = usage_error_of([&] {
    if (options.command == Command::list_devices) {
      cards = {select_devices(found, {})};
    } else if (team.place().is_job) {
      cards = {select_devices(found, options.devices, team.place().turn)};
    } else {
      cards = options.wants_all_devices ? all_cards(found) : select_cards(found, options.devices);
    }
  });
  if (options.command == Command::autotune) refuse_to_tune_several(cards.size() > 1);
  if (cards.size() > 1 || (options.wants_all_devices && !cards.empty() && !team.place().is_job)) {
    return run_cards_at_once(supervisor, survey, cards);
  }
  return plan_and_run(supervisor, survey, cards.empty() ? Devices() : cards.front(), problem);
}

// A device's failures come as replies, so what is thrown here is the host's.
int supervise(const Options& options, const Suite& suite, Team& team) {
  const bool blames_the_host = is_check(options) && !team.place().is_launched;
  std::optional<Supervisor> supervisor;
  try {
    return carry_out(supervisor.emplace(options, suite, team));
  } catch (const std::exception& error) {
    if (!blames_the_host || exit_status_of(error) != 1 ||
        dynamic_cast<const SharedError*>(&error) != nullptr)
      return exit_status_after(team, []() -> int { throw; });
    if (supervisor) return supervisor->give_up(error.what());
    complain(join_nonempty({tight_limit(), error.what()}, ": "));
    return exit_status_for(Health::unknown);
  }
}

/// A job that cannot start ends with the exit status that this returns.
std::optional<int> fail_to_meet(const std::vector<std::string>& arguments, const Suite& suite,
                                Communicator& communicator, JobControl& control) {
  constexpr double usual_patience = 30;
  std::optional<Options> options;  // a mistake in them is said later, and once
  usage_error_of([&] { options = parse_options(arguments, /*may_colour=*/false); });
  const double patience = options ? options->timeout.value_or(usual_patience) : usual_patience;
  Communicator alone;
  Team team(alone, control);
  bool have_met = false;
  const int status = exit_status_after(team, [&] {
    have_met = communicator.meet(std::clamp(patience, 5.0, usual_patience));
    if (have_met) return 0;
    if (communicator.place().rank != 0 || !options)
      throw std::runtime_error("the ranks cannot all reach each other, says " + host_name());
    Supervisor(*options, suite, team).report_failed_meeting(control.call_roll());
    return 1;
  });
  if (have_met) return std::nullopt;
  control.abort(status);
  return status;
}

}  // namespace

int run_program(const std::vector<std::string>& arguments, const Suite& suite,
                Communicator& communicator, JobControl& control) {
  if (communicator.place().is_launched) {
    if (const auto status = fail_to_meet(arguments, suite, communicator, control)) return *status;
  }
  Team team(communicator, control);
  return exit_status_after(team, [&] {
    Options options;
    // mpirun gives rank 0 a terminal even when its own output goes to a file.
    team.together([&] { options = parse_options(arguments, /*may_colour=*/!team.place().is_job); });
    require_same(team,
                 fmt::format("{} {} {} {} {} {}", ASSAY_VERSION, static_cast<int>(options.command),
                             options.stress_seconds.has_value(), options.check_only,
                             static_cast<int>(options.check()), options.health_seconds.value_or(0)),
                 "its release or its command differs");
    return supervise(options, suite, team);
  });
}

}  // namespace assay
