// AQUA: path-integral Monte Carlo of a transverse-field Ising system, with the measures of Karimi,
// Dickson and Hamze's comparison of CUDA and OpenCL.
#include <fmt/format.h>

#include <bit>

#include "benchmarks/common/applications/aqua_simulation.hpp"

namespace assay::aqua {

enum class Generators { own, shared };
/// As many as fit in local memory beside the thresholds.
constexpr std::size_t shared_count = 8;

Work work_of(const Simulation& simulation, std::size_t sweeps) {
  const Model& model = simulation.model();
  const auto updates = static_cast<double>(model.variables()) * static_cast<double>(sweeps);
  const double degree =
      2 * static_cast<double>(model.edges()) / static_cast<double>(model.qubits.size());
  return {.bytes = simulation.bytes(), .flops = (2 * degree + 6) * updates, .items = updates};
}

/// The layout decides which random number each spin gets, so it is the same on every device.
Layout layout_for(const Model& model, Generators generators) {
  // Each further work-item would bring 2.5 kB of state to move.
  if (generators == Generators::own) return {.bits = 32};
  const std::size_t spins_per_colour = model.qubits.size() * model.layers / 2;
  const std::size_t bits = std::max<std::size_t>(std::bit_ceil(ceil_div(spins_per_colour, 256)), 4);
  return {.bits = bits, .team = spins_per_colour / bits / shared_count};
}

template <Generators generators>
Trial metropolis(Setup& s) {
  if (!s.device().settings().binaries_folder.empty()) {
    throw Skip("its set-up includes compiling, and nothing is compiled with --kernel-binaries");
  }
  const std::size_t qubits = s.size("qubits");
  const std::size_t sweeps = s.size("sweeps");

  const double start = host_seconds();
  const Model model = paper_model(qubits);
  const auto simulation = std::make_shared<const Simulation>(
      s, model, layout_for(model, generators), unseen_kernel_name("sweep"));
  simulation->restart();
  simulation->sweep(0);  // some drivers finish compiling at the first launch
  s.device().finish();
  const double setup_seconds = host_seconds() - start;

  const auto report = [=](Figures& figures) {
    const double total = setup_seconds + figures.transfer_seconds + figures.seconds;
    figures.numbers["setup_time"] = 1e9 * setup_seconds;
    figures.numbers["end_to_end_time"] = 1e9 * total;
    figures.notes.push_back(fmt::format("{:.3g} s end to end", total));
  };
  return {.work = work_of(*simulation, sweeps),
          .limit = Limit::throughput,
          .reset = [=] { simulation->restart(); },
          .run = [=] { simulation->sweep(sweeps); },
          .check = [=] { simulation->check(sweeps); },
          .report = report};
}

const Axis sweep_counts =
    sizes(3, 100, 200).swept(2, 2000, 10).held_at(200).tested({41}).within(between(1, 1_Gi));

Axis qubit_counts(const Values& small, const Values& large) {
  const Values all = paper_sizes();
  return size_lists({8}, small, large).swept(all).held_at(128).within(one_of(all));
}

ASSAY_WORKLOAD("aqua/own_generators", metropolis<Generators::own>)
    .describe("Runs quantum Monte Carlo sweeps, with a Mersenne Twister for each work-item.")
    .axis("qubits", qubit_counts({8, 32}, paper_sizes()))
    .axis("sweeps", sweep_counts);

ASSAY_WORKLOAD("aqua/shared_generators", metropolis<Generators::shared>)
    .describe("Runs quantum Monte Carlo sweeps, with a few Mersenne Twisters in local memory.")
    .axis("qubits", qubit_counts({32}, {128}))
    .axis("sweeps", sweep_counts);

}  // namespace assay::aqua
