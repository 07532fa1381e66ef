// The processes that run the suite together, and what they agree on. Unless noted, every rank
// calls these functions in the same order.
#pragma once

#include <functional>
#include <stdexcept>

#include "fixtures/device/host.hpp"
#include "harness/ranks/communicator.hpp"
#include "harness/ranks/roster.hpp"

namespace assay {

/// An error that every rank throws at the same point, so that the lead alone reports it.
class SharedError : public std::runtime_error {
 public:
  SharedError(const std::string& message, int status)
      : std::runtime_error(message), exit_status(status) {}
  int exit_status;
};

int exit_status_of(const std::exception& error);

/// The team's devices, as one rank needs to know them.
struct TeamDevices {
  /// Those on which at least one rank has a device.
  std::vector<std::string> backends;
  /// Whether every rank's share of its device suits `--size=large`.
  bool suits_large = true;
  /// By back end: the ranks on this rank's device, itself included.
  std::map<std::string, std::size_t> sharers;
  /// On the lead: which ranks have no device and why, and which lack only some back end.
  std::string absentees;
  std::vector<std::string> notes;
};

class Team {
 public:
  Team(Communicator& communicator, JobControl& control);

  const Place& place() const { return place_; }
  /// The lead alone prints and writes.
  bool is_lead() const { return place_.rank == 0; }
  /// Nothing outside a job.
  std::optional<std::size_t> rank_in_job() const {
    return place_.is_job ? std::optional(place_.rank) : std::nullopt;
  }
  Communicator& communicator() const { return *communicator_; }
  JobControl& control() const { return *control_; }
  /// Whole on the lead; the others know only its host.
  const Roster& roster() const { return roster_; }
  /// "rank 2 on HOST (DEVICE)", for this rank or one of the roster. Empty outside a job.
  std::string name(std::size_t rank, const std::string& backend = "") const;

  /// Ends a step of a case with the worst outcome, and gives each of `values` its maximum.
  Outcome agree(Outcome own, std::span<double> values = {});
  double max(double own);
  bool any(bool own) { return max(own ? 1 : 0) > 0; }
  std::vector<std::string> gather(const std::string& own) { return communicator_->gather(own); }
  std::string broadcast(const std::string& text, std::size_t root = 0) {
    return communicator_->broadcast(text, root);
  }

  /// Runs `action` on every rank. If it throws on any, all throw SharedError.
  void together(const std::function<void()>& action);
  /// On the lead: one message from each rank's, of which some may be empty. It names the
  /// ranks, unless all say the same.
  std::string digest(const std::string& own, const std::string& backend = "");

  /// Makes each rank's devices known; `problem` says why it has none. Throws SharedError if no
  /// rank has one.
  TeamDevices enrol(const std::vector<DeviceInfo>& devices, const std::string& problem);

  /// The identities that the ranks of this host give, each under the first to give it. An empty
  /// one is left out.
  std::map<std::size_t, std::string> devices_of_host(const std::string& own_identity);

 private:
  std::string digest_of(const std::vector<std::string>& messages,
                        const std::string& backend = "") const;
  mpi::Locations share_roster(const std::vector<DeviceInfo>& devices,
                              std::vector<std::string>& backends);
  void describe_gaps(TeamDevices& team) const;

  Communicator* communicator_;
  JobControl* control_;
  Place place_;
  Rank self_;
  Roster roster_;
};

/// A compiler's log can be long, and every rank may send one.
inline constexpr std::size_t longest_rank_message = 4000;

}  // namespace assay
