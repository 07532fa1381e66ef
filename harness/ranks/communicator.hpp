// How the ranks of a team reach each other. These classes are a process on its own; ranks/mpi
// derives an MPI job from them, and thread_team.hpp a team of threads.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "analysis/result.hpp"
#include "fixtures/device/queue.hpp"
#include "fixtures/mpi/location.hpp"
#include "fixtures/mpi/roll_answer.hpp"

namespace assay {

namespace mpi {
class Channel;
}

struct Place {
  std::size_t rank = 0;
  std::size_t size = 1;
  /// The lowest rank on this host, and this one's place among those there.
  int host = 0;
  std::size_t turn = 0;
  /// Whether results are reported by rank, even if there is only one.
  bool is_job = false;
  /// False for a thread whose process another rank looks after.
  bool owns_process = true;
  /// Whether a launcher has chosen its host and its CPUs.
  bool is_launched = false;
};

/// Every rank calls these in the same order.
class Communicator : public NonCopyable {
 public:
  /// Whether the ranks reach each other within that time. It comes first. Throws UsageError if
  /// the launcher has not made one job of them.
  virtual bool meet(double /*seconds*/) { return true; }
  virtual Place place() const { return {}; }
  /// What is amiss with the CPUs that a launcher has given this rank, for a device at that
  /// address: `ranks_per_cpu`, `bound_cpus` and `near_cpus`. This one is no exchange.
  virtual Facts binding(const std::string& /*pci_address*/) const { return {}; }
  /// Gives each value its maximum. The first is above 0 on a rank that has given the case up.
  virtual void maximise(std::span<double> /*values*/) {}
  /// Every rank's text on rank 0, and nothing on the others.
  virtual std::vector<std::string> gather(const std::string& own) { return {own}; }
  virtual std::string broadcast(const std::string& text, std::size_t /*root*/) { return text; }

  /// Tells which ranks `open_channel` joins. Only MPI has channels.
  virtual void locate(const mpi::Locations& /*locations*/) {}
  virtual std::shared_ptr<mpi::Channel> open_channel(const std::string& /*backend*/) { return {}; }
};

/// Ending a job early. One rank calls the last three alone, from any thread, and then takes no
/// further part.
class JobControl : public NonCopyable {
 public:
  /// How much longer than a time limit this rank waits, so that rank 0 acts first.
  virtual double grace_seconds() const { return 0; }
  virtual void forget_waits() {}
  /// On rank 0.
  virtual mpi::RollAnswers call_roll() { return {}; }
  /// After a signal. On rank 0: the ranks of which there is no word.
  virtual std::set<int> announce_exit() { return {}; }
  /// Ends every rank's process, if there are others.
  virtual void abort(int /*exit_status*/) {}
};

}  // namespace assay
