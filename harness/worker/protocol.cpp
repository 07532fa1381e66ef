#include "harness/worker/protocol.hpp"

#include <sys/socket.h>

#include <cerrno>

#include "harness/worker/json_fields.hpp"

namespace assay {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceInfo, backend, index, name, vendor, platform,
                                   platform_version, driver, uuid, pci_address, kind, memory_bytes,
                                   max_buffer_bytes, cache_bytes, local_bytes, max_group_size,
                                   compute_units, vector_bytes, compute_capability, has_f64,
                                   has_f16, shares_host_memory, clock_mhz, memory_clock_mhz,
                                   peak_bytes_per_second, architecture, is_cache_known,
                                   max_group_sides, model)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Backend::Inventory, devices, problem, unusable, advice)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceSettings, extra_options, binaries_folder, uses_host_clock,
                                   edited_kernels, is_cache_cold)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProgramSource, file, text, options, offline_flags)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tuning, for_cpu, overrides)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Work, bytes, flops, items)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Figures, seconds, transfer_seconds, numbers, texts, notes,
                                   warnings, links, tables)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrialTraits, work, limit, residence, clock, uses_device_clock,
                                   runs_singly, label, transfer_bytes, device_bytes, is_cache_known,
                                   fitted_knobs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Elapsed, seconds, host_seconds, cpu_seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Opened, compiler, build_options)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(InputFile, path, name, hash, bytes, modified)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CaseSpec, family, point, tuning, files)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DryCase, which, device, settings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Throttling, power, thermal, hardware)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reading, clock_mhz, temperature_c, watts, joules,
                                   pcie_generation, pcie_width, throttled)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Occupancy, processes, has_display, used_bytes, busy_share)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Failure, message, cause, phase, failed_links, wrong_indices)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reply, outcome, failure, answer, is_abandoned, is_building, code,
                                   libraries)

namespace request {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ListDevices, backend)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Open, device, settings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Prepare, which, stress_bytes, check_only, code_folder, peers,
                                   early_builds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Audit, runs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Time, runs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sustain, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Conclude, figures)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Record, dry, folder, case_name, message, wrong_indices)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ListPrograms, dry)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BuildEarly, device, program)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DescribeCard, index)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OpenSensors, device)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ReadSensors, with_energy)
}  // namespace request

namespace {

// A message is its length and then its CBOR.
using Length = std::uint64_t;

template <class Call, class Byte>
bool transfer_all(Call call, int socket, Byte* data, std::size_t bytes) {
  while (bytes > 0) {
    const ssize_t done = TEMP_FAILURE_RETRY(call(socket, data, bytes, MSG_NOSIGNAL));
    if (done <= 0) return false;
    data += done;
    bytes -= done;
  }
  return true;
}

}  // namespace

template <class Message>
bool send_message(int socket, const Message& message) {
  std::string bytes(sizeof(Length), '\0');
  nlohmann::json::to_cbor(nlohmann::json(message), bytes);
  const Length length = bytes.size() - sizeof(Length);
  std::memcpy(bytes.data(), &length, sizeof length);
  return transfer_all(send, socket, bytes.data(), bytes.size());
}

template <class Message>
std::optional<Message> receive_message(int socket) {
  constexpr Length longest = 1 << 28;
  Length length = 0;
  if (!transfer_all(recv, socket, reinterpret_cast<char*>(&length), sizeof length) ||
      length > longest)
    return std::nullopt;
  std::string bytes(length, '\0');
  if (!transfer_all(recv, socket, bytes.data(), bytes.size())) return std::nullopt;
  try {
    return nlohmann::json::from_cbor(bytes).get<Message>();
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;  // a driver may have written over the sender's memory
  }
}

template bool send_message(int, const Request&);
template bool send_message(int, const Reply&);
template std::optional<Request> receive_message(int);
template std::optional<Reply> receive_message(int);

}  // namespace assay
