#include "harness/tuner/crew.hpp"

#include <algorithm>

#include "fixtures/device/host.hpp"
#include "fixtures/workload/parallel.hpp"

namespace assay {

Crew::Crew(const Workers& workers, const DeviceUnderTest& device)
    : workers_(&workers), device_(&device) {
  muster(1);
  free_bytes_ = static_cast<double>(
      ask(0, {Operation::find_room}, workers.options().housekeeping_seconds()).free_bytes);
}

std::size_t Crew::muster(std::size_t count) {
  std::erase(links_, nullptr);
  count = std::min(count, most_);
  if (links_.size() >= count) return count;
  std::string problem;
  for (auto& link :
       workers_->open_several(device_->info, device_->settings(), count - links_.size(), problem))
    links_.push_back(std::move(link));
  if (links_.empty())
    throw std::runtime_error(device_->info.selector() + " could not be opened again: " + problem);
  if (links_.size() < count) most_ = links_.size();
  return links_.size();
}

std::size_t Crew::room_for(double bytes_of_a_case) const {
  // Another setting may need more scratch space, and a driver takes some memory for each worker.
  const double each = 1.5 * bytes_of_a_case + 512.0 * mebi;
  return std::clamp<std::size_t>(static_cast<std::size_t>(free_bytes_ / each), 1, usable_cores());
}

Reply Crew::receive(std::size_t worker, double deadline) {
  Reply reply = links_[worker]->receive(deadline - host_seconds());
  if (reply.outcome != Outcome::failed) return reply;
  if (reply.cause == Cause::worker_lost && reply.message.starts_with("timed out"))
    reply.cause = Cause::too_slow;
  links_[worker].reset();
  return reply;
}

std::vector<Reply> Crew::load(const Case& which, const std::vector<Tuning>& tunings, double seconds,
                              double limit) {
  const double deadline = host_seconds() + seconds;
  for (const auto& link : links_) link->send({Operation::release}, {});
  std::vector<Reply> replies;
  for (std::size_t i = 0; i < links_.size(); ++i) replies.push_back(receive(i, deadline));
  replies.resize(tunings.size());
  for (const Operation step : {Operation::prepare, Operation::warm_up}) {
    for (std::size_t i = 0; i < tunings.size(); ++i) {
      if (replies[i].outcome != Outcome::measured) continue;
      links_[i]->send({.operation = step,
                       .family = which.benchmark->family(),
                       .point = which.point,
                       .tuning = tunings[i]},
                      {});
    }
    // One that hung in the step before must not have used up the others' time.
    const double until = std::min(host_seconds() + seconds, limit);
    for (std::size_t i = 0; i < tunings.size(); ++i) {
      if (replies[i].outcome != Outcome::measured) continue;
      Reply reply = receive(i, until);
      if (step == Operation::prepare || reply.outcome != Outcome::measured)
        replies[i] = std::move(reply);
    }
  }
  return replies;
}

Reply Crew::ask(std::size_t worker, const Request& request, double seconds) {
  links_[worker]->send(request, {});
  return receive(worker, host_seconds() + seconds);
}

}  // namespace assay
