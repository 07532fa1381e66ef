#include "harness/ranks/thread_team.hpp"

#include <algorithm>

#include "fixtures/device/host.hpp"

namespace assay {

Place ThreadRank::place() const {
  return {.rank = rank_,
          .size = team_->slots.size(),
          .turn = rank_,
          .is_job = true,
          .owns_process = rank_ == 0};
}

void ThreadRank::wait_for_all() {
  own().waiting_since = host_seconds();
  team_->barrier.arrive_and_wait();
  own().waited += host_seconds() - own().waiting_since.exchange(0);
}

// Each of these three fills its slot, reads the others', and then waits until all have read.

void ThreadRank::maximise(std::span<double> values) {
  std::vector<double> given(values.begin(), values.end());
  own().values = given;
  wait_for_all();
  for (const ThreadTeam::Slot& slot : team_->slots) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = std::max(values[i], slot.values[i]);
  }
  wait_for_all();
}

std::vector<std::string> ThreadRank::gather(const std::string& own_text) {
  own().text = own_text;
  wait_for_all();
  std::vector<std::string> all(rank_ == 0 ? team_->slots.size() : 0);
  for (std::size_t rank = 0; rank < all.size(); ++rank) all[rank] = team_->slots[rank].text;
  wait_for_all();
  return all;
}

std::string ThreadRank::broadcast(const std::string& text, std::size_t root) {
  own().text = text;
  wait_for_all();
  std::string told = team_->slots[root].text;
  wait_for_all();
  return told;
}

mpi::RollAnswers ThreadRank::call_roll() {
  mpi::RollAnswers answers;
  answers.reserve(team_->slots.size());
  for (const ThreadTeam::Slot& slot : team_->slots) {
    const double since = slot.waiting_since;
    answers.emplace_back(
        mpi::RollAnswer{slot.waited + (since > 0 ? host_seconds() - since : 0), since == 0});
  }
  return answers;
}

}  // namespace assay
