#include "harness/supervisor/local_case.hpp"

#include <fmt/format.h>

#include <utility>

#include "harness/cli/case_folders.hpp"

namespace assay {

LocalCase::LocalCase(const Case& which, DeviceUnderTest* device, Team& team)
    : row{.name = which.name()}, case_(&which), device_(device), team_(&team) {
  row.state(which.benchmark->role);
  if (which.benchmark->is_about_links()) row.texts.set("subject", "links");
  if (which.benchmark->is_custom) row.texts.set("origin", "custom");
  if (!which.benchmark->baseline.empty()) row.texts.set("baseline", which.benchmark->baseline);
  if (!which.files.empty()) row.texts.set("input_hash", input_hash(which.files));
  if (device == nullptr) return;
  row.state_as_shipped(device->options().runs_as_shipped(which));
  try {
    const std::string knobs =
        which.params(device->info, device->options().tuning_for(row.name)).knobs_text();
    if (!knobs.empty()) row.texts.set("tuning", knobs);
  } catch (const Skip&) {
    return;  // the worker will say why
  }
}

std::optional<Reply> LocalCase::ask(const Request& request) {
  return is_active() ? note(device_->ask(request)) : std::nullopt;
}

std::optional<Reply> LocalCase::note(Reply reply) {
  if (reply.is_abandoned) return std::nullopt;
  for (const auto& [key, number] : reply.code.numbers) row.numbers.set(key, number);
  for (const auto& [key, text] : reply.code.texts) row.texts.set(key, text);
  if (reply.outcome == Outcome::measured) return reply;
  row.outcome = reply.outcome;
  const Failure& failure = reply.failure;
  row.message = failure.message;
  row.failed_links = failure.failed_links;
  if (reply.has_lost_worker()) row.texts.set("phase", failure.phase);
  figures_at_failure = reply.as<Figures>();
  if (row.outcome != Outcome::failed) return std::nullopt;
  row.state(failure.cause);
  if (failure.cause == Cause::false_clock) {
    check_despite_clock();
  } else {
    device_->failures[row.name] = failure;
  }
  return std::nullopt;
}

void LocalCase::check_despite_clock() {
  device_->clock_was_false = true;
  if (device_->clock_diagnosis.empty()) {
    device_->clock_diagnosis = fmt::format(
        "the clock of {} is dead or false, so cases that it times fail; their answers are still "
        "checked. "
        "--clock=host times them by the host's clock, and --check-only does not time them",
        device_->info.selector());
  }
  if (case_->benchmark->is_across_ranks) return;  // the others would take no part
  const Reply checked = device_->ask(request::Check());
  if (checked.outcome == Outcome::measured) row.message += "; the answer is right";
  if (checked.outcome != Outcome::failed) return;
  row.message = checked.failure.message + "\nalso, " + row.message;
  row.state(checked.failure.cause);
  device_->failures[row.name] = checked.failure;
}

void LocalCase::fail(const std::string& message, Cause cause) {
  if (is_active()) note({Outcome::failed, {message, cause}});
}

// A host's first rank opens all its devices. The others let go of theirs, which may admit only
// one context.
void LocalCase::find_peers() {
  const bool is_usable = device_ != nullptr && device_->loss.empty() && !device_->is_left_alone();
  peers_ = team_->devices_of_host(is_usable ? device_->info.identity() : "");
  if (peers_.size() < 2 || peers_.begin()->first != team_->place().rank) peers_.clear();
  if (!team_->any(!peers_.empty()) || !peers_.empty() || device_ == nullptr) return;
  device_->close();
  if (device_->exclusive_twin != nullptr) device_->exclusive_twin->close();
  device_ = nullptr;
}

void LocalCase::open_device() {
  if (case_->benchmark->is_among_peers) find_peers();
  const bool is_across_ranks = case_->benchmark->is_across_ranks;
  if (device_ != nullptr && device_->loss.empty() && !device_->is_left_alone()) {
    if (const auto problem = device_->open(is_across_ranks)) {
      device_->loss = fmt::format("{} ({}) could not be opened again: {}", device_->info.selector(),
                                  device_->info.name, problem->message);
      if (device_->options().has_probes()) device_->leave_alone({device_->loss, problem->cause});
    }
  }
  const bool is_lost = device_ != nullptr && (!device_->loss.empty() || device_->is_left_alone());
  const bool has_any_device = team_->any(device_ != nullptr && !is_lost);
  const bool cannot_run = is_lost && (is_across_ranks || !has_any_device);
  if (cannot_run)
    note({Outcome::skipped,
          {device_->loss.empty() ? "not run: the device is left alone"
                                 : "not run: the device could not be opened again"}});
  was_not_run = team_->any(cannot_run);
  if (is_lost) device_ = nullptr;
}

void LocalCase::prepare(std::size_t stress_bytes) {
  if (!is_active()) return;
  const Benchmark& benchmark = *case_->benchmark;
  is_prepared_ = true;
  const auto reply = note(device_->ask(
      request::Prepare{
          .which = {benchmark.family(), case_->point, device_->options().tuning_for(row.name),
                    case_->files},
          .stress_bytes = stress_bytes,
          .check_only = device_->options().check_only,
          .code_folder = case_folder(device_->options().keep_code, row.name, team_->rank_in_job()),
          .peers = peers_,
          .early_builds = device_->early_builds[row.name]},
      benchmark.is_across_ranks ? team_->communicator().open_channel(case_->backend) : nullptr));
  if (!reply) return;
  traits_ = reply->as<TrialTraits>();
  if (traits_.fitted_knobs.empty()) return;
  device_->fitted_knobs[row.name] = traits_.fitted_knobs;
  row.texts.set("tuning", text_of(traits_.fitted_knobs));
}

void LocalCase::release() {
  if (!std::exchange(is_prepared_, false) || !device_->is_open()) return;
  const Reply reply = device_->ask(request::Release());
  if (is_active()) note(reply);
  if (!peers_.empty()) device_->close();
}

}  // namespace assay
