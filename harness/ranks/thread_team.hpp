// A team whose ranks are threads of this process, one for each of the host's devices.
#pragma once

#include <atomic>
#include <barrier>

#include "harness/ranks/communicator.hpp"

namespace assay {

/// What the ranks share.
struct ThreadTeam {
  explicit ThreadTeam(std::size_t size) : barrier(static_cast<std::ptrdiff_t>(size)), slots(size) {}

  struct Slot {
    std::string text;
    std::span<double> values;
    /// Seconds spent waiting for the others, and since when; 0 while it is not waiting.
    std::atomic<double> waited = 0, waiting_since = 0;
  };
  std::barrier<> barrier;
  std::vector<Slot> slots;
};

class ThreadRank final : public Communicator, public JobControl {
 public:
  ThreadRank(ThreadTeam& team, std::size_t rank) : team_(&team), rank_(rank) {}

  Place place() const override;
  void maximise(std::span<double> values) override;
  std::vector<std::string> gather(const std::string& own_text) override;
  std::string broadcast(const std::string& text, std::size_t root) override;

  void forget_waits() override { own().waited = 0; }
  mpi::RollAnswers call_roll() override;
  void abort(int exit_status) override { std::_Exit(exit_status); }

 private:
  ThreadTeam::Slot& own() const { return team_->slots[rank_]; }
  void wait_for_all();

  ThreadTeam* team_;
  std::size_t rank_;
};

}  // namespace assay
