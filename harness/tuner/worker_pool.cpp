#include "harness/tuner/worker_pool.hpp"

#include <algorithm>

#include "fixtures/device/host.hpp"
#include "fixtures/workload/parallel.hpp"

namespace assay {

WorkerPool::WorkerPool(const Workers& workers, const DeviceUnderTest& device)
    : workers_(&workers), device_(&device) {
  grow_to(1);
  free_bytes_ = static_cast<double>(
      ask(0, request::FindRoom(), workers.options().housekeeping_seconds()).as<std::size_t>());
}

std::size_t WorkerPool::grow_to(std::size_t count) {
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

std::size_t WorkerPool::room_for(double bytes_of_a_case) const {
  // Another setting may need more scratch space, and a driver takes some memory for each worker.
  const double each = 1.5 * bytes_of_a_case + 512.0 * mebi;
  return std::clamp<std::size_t>(static_cast<std::size_t>(free_bytes_ / each), 1, usable_cores());
}

Reply WorkerPool::receive(std::size_t worker, double deadline) {
  Reply reply = links_[worker]->receive(deadline - host_seconds());
  if (reply.outcome != Outcome::failed) return reply;
  links_[worker].reset();
  return reply;
}

std::vector<Reply> WorkerPool::load(const Case& which, const std::vector<Tuning>& tunings,
                                    double seconds, double limit) {
  const double deadline = host_seconds() + seconds;
  for (const auto& link : links_) link->send(request::Release(), {});
  std::vector<Reply> replies;
  for (std::size_t i = 0; i < links_.size(); ++i) replies.push_back(receive(i, deadline));
  replies.resize(tunings.size());
  for (const bool is_preparing : {true, false}) {
    for (std::size_t i = 0; i < tunings.size(); ++i) {
      if (replies[i].outcome != Outcome::measured) continue;
      const request::Prepare prepare{
          {which.benchmark->family(), which.point, tunings[i], which.files}};
      links_[i]->send(is_preparing ? Request(prepare) : request::WarmUp(), {});
    }
    // One that hung in the step before must not have used up the others' time.
    const double until = std::min(host_seconds() + seconds, limit);
    for (std::size_t i = 0; i < tunings.size(); ++i) {
      if (replies[i].outcome != Outcome::measured) continue;
      Reply reply = receive(i, until);
      if (is_preparing || reply.outcome != Outcome::measured) replies[i] = std::move(reply);
    }
  }
  return replies;
}

Reply WorkerPool::ask(std::size_t worker, const Request& request, double seconds) {
  links_[worker]->send(request, {});
  return receive(worker, host_seconds() + seconds);
}

}  // namespace assay
