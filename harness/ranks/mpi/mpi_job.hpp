// A team whose ranks are the ranks of an MPI job.
#pragma once

#include "fixtures/mpi/channel.hpp"
#include "harness/ranks/communicator.hpp"

namespace assay {

class MpiJob final : public Communicator, public JobControl {
 public:
  bool meet(double seconds) override;
  Place place() const override;
  Facts binding(const std::string& pci_address) const override;
  void maximise(std::span<double> values) override { groups_.end_step(values); }
  std::vector<std::string> gather(const std::string& own) override { return world_.gather(own); }
  std::string broadcast(const std::string& text, std::size_t root) override;
  void locate(const mpi::Locations& locations) override { groups_.form(locations); }
  std::shared_ptr<mpi::Channel> open_channel(const std::string& backend) override;

  double grace_seconds() const override;
  void forget_waits() override { world_.forget_waits(); }
  mpi::RollAnswers call_roll() override { return world_.call_roll(); }
  std::set<int> announce_exit() override { return world_.announce_exit(); }
  void abort(int exit_status) override;

 private:
  mpi::World world_;
  mpi::Groups groups_{world_};
  int host_ = 0;
  int turn_ = 0;
  double ranks_per_cpu_ = 0;
};

}  // namespace assay
