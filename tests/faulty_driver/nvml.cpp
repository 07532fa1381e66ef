// An NVML whose cards read whatever the variable MOCK_NVML says, in words such as "rows=3". A word
// that starts with "1:" is about card 1 alone. "0>5" is 0 at first and 5 after that, and "hang"
// never answers. Card N is on bus N + 1.
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <optional>
#include <set>
#include <sstream>
#include <string>

#include "nvml_types.hpp"

namespace {

/// A handle points to the card's number. The last one is card 0's MIG instance.
using Card = const int*;
constexpr int instance = 16;
Card card_number(int number) {
  static std::set<int> numbers;
  return &*numbers.insert(number).first;
}

std::optional<Wide> told(Card card, const std::string& key) {
  static std::mutex mutex;
  static std::set<std::string> were_read;
  const std::string own = card != nullptr ? std::to_string(*card) + ":" + key : key;
  const char* const all = std::getenv("MOCK_NVML");
  std::istringstream words(all != nullptr ? all : "");
  std::string value;
  for (std::string word; words >> word;) {
    if (word.starts_with(key + "=") || word.starts_with(own + "="))
      value = word.substr(word.find('=') + 1);
  }
  if (const auto at = value.find('>'); at != std::string::npos) {
    const std::lock_guard lock(mutex);
    value = were_read.insert(own).second ? value.substr(0, at) : value.substr(at + 1);
  }
  while (value == "hang") pause();
  return value.empty() ? std::nullopt : std::optional(std::stoull(value));
}

template <class Value>
int answer(Card card, const std::string& key, Value* value) {
  if (const auto status = told(card, "status")) return static_cast<int>(*status);
  const auto found = told(card, key);
  if (found) *value = static_cast<Value>(*found);
  return found ? 0 : not_supported;
}

int status_of(Card card, const char* key) { return static_cast<int>(told(card, key).value_or(0)); }

int write(char* text, unsigned room, const std::string& value) {
  std::snprintf(text, room, "%s", value.c_str());
  return 0;
}

int list_length(Card card, const char* key, unsigned* length) {
  const int status = answer(card, key, length);
  return status == 0 && *length > 0 ? too_short : status;
}

struct Process {
  unsigned id;
  Wide bytes;
  unsigned gpu_instance, compute_instance;
};

int list_processes(Card card, const char* key, unsigned* count, Process* all) {
  *count = static_cast<unsigned>(told(card, key).value_or(0));
  for (unsigned i = 0; i < *count; ++i) all[i] = {i + 1, told(card, "used").value_or(0), 0, 0};
  return status_of(card, "listing");
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
int nvmlInit_v2() { return status_of(nullptr, "start"); }
int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = static_cast<unsigned>(told(nullptr, "cards").value_or(1));
  return 0;
}
int nvmlDeviceGetHandleByIndex_v2(unsigned index, Card* card) {
  *card = card_number(static_cast<int>(index));
  return status_of(*card, "handle");
}
int nvmlDeviceGetHandleByPciBusId_v2(const char* address, Card* card) {
  if (std::strlen(address) < 7) return not_supported;
  return nvmlDeviceGetHandleByIndex_v2(std::stoi(address + 5, nullptr, 16) - 1, card);
}
int nvmlDeviceGetHandleByUUID(const char* uuid, Card* card) {
  *card = card_number(instance);
  return std::strcmp(uuid, "MIG-instance");
}
int nvmlDeviceGetPciInfo_v3(Card card, unsigned* info) {
  info[5] = *card + 1;
  return 0;
}
int nvmlDeviceGetUUID(Card card, char* text, unsigned room) {
  return write(text, room, "GPU-mock-" + std::to_string(*card));
}
int nvmlDeviceGetName(Card, char* text, unsigned room) { return write(text, room, "Mock card"); }
int nvmlDeviceGetSerial(Card card, char* text, unsigned room) {
  return write(text, room, "165432100" + std::to_string(*card));
}
int nvmlDeviceGetVbiosVersion(Card, char* text, unsigned room) {
  return write(text, room, "96.00.74.00.01");
}
int nvmlDeviceValidateInforom(Card card) { return status_of(card, "inforom"); }
int nvmlDeviceGetClockInfo(Card card, int, unsigned* mhz) { return answer(card, "clock", mhz); }
int nvmlDeviceGetCurrentClocksEventReasons(Card card, Wide* bits) {
  return answer(card, "reasons", bits);
}
int nvmlDeviceGetEnforcedPowerLimit(Card card, unsigned* limit) {
  return answer(card, "limit", limit);
}
int nvmlDeviceGetPowerManagementDefaultLimit(Card card, unsigned* limit) {
  return answer(card, "default_limit", limit);
}
int nvmlDeviceGetTotalEccErrors(Card card, int kind, int since, Wide* count) {
  return answer(
      card, std::string(since == 1 ? "lifetime_" : "") + (kind == 0 ? "corrected" : "uncorrected"),
      count);
}
int nvmlDeviceGetEccMode(Card card, int* is_on, int*) { return answer(card, "ecc", is_on); }
int nvmlDeviceGetDefaultEccMode(Card card, int* is_on) {
  return answer(card, "default_ecc", is_on);
}
int nvmlDeviceGetSramEccErrorStatus(Card card, unsigned* status) {
  return status[0] == 0x1000068 ? answer(card, "sram", status + 24) : not_supported;
}
int nvmlDeviceGetUnrepairableMemoryFlag_v1(Card card, unsigned* is) {
  return answer(card, "unrepairable", is);
}
int nvmlDeviceGetRepairStatus(Card card, unsigned* status) {
  return answer(card, "repair", status + 1);
}
int nvmlDeviceGetGpuFabricInfoV(Card card, unsigned char* info) {
  answer(card, "fabric_status", info + 20);
  answer(card, "fabric_summary", info + 36);
  return answer(card, "fabric", info + 28);
}
int nvmlDeviceGetPcieReplayCounter(Card card, unsigned* count) {
  return answer(card, "replays", count);
}
int nvmlDeviceGetRemappedRows(Card card, unsigned*, unsigned* rows, unsigned* pending,
                              unsigned* failed) {
  answer(card, "pending", pending);
  answer(card, "failed", failed);
  return answer(card, "rows", rows);
}
int nvmlDeviceGetRetiredPages(Card card, int cause, unsigned* count, void*) {
  return list_length(card, cause == 1 ? "pages" : "corrected_pages", count);
}
int nvmlDeviceGetRetiredPagesPendingStatus(Card card, int* is) {
  return answer(card, "pages_pending", is);
}
int nvmlDeviceGetNvLinkState(Card card, unsigned link, int* is_up) {
  const int status = answer(card, "links_up", is_up);
  *is_up = static_cast<int>(link) < *is_up ? 1 : 0;
  return link < 4 ? status : not_supported;
}
int nvmlDeviceGetFieldValues(Card card, int count, Field* fields) {
  for (Field* field = fields; field < fields + count; ++field) {
    field->type = 3;  // unsigned long long
    field->status = answer(card, "field_" + std::to_string(field->id), &field->value);
  }
  return 0;
}
int nvmlEventSetCreate(Card* set) {
  *set = card_number(0);
  return 0;
}
int nvmlEventSetWait_v2(Card set, Wide* event, unsigned) {
  static Wide last = 0;
  if (answer(set, "xid", event + 2) != 0 || event[2] == last) return timed_out;
  last = event[2];
  return 0;
}
int nvmlDeviceGetComputeRunningProcesses_v3(Card card, unsigned* count, Process* all) {
  return list_processes(card, "processes", count, all);
}
int nvmlDeviceGetGraphicsRunningProcesses_v3(Card card, unsigned* count, Process* all) {
  return list_processes(card, "displays", count, all);
}
int nvmlDeviceGetUtilizationRates(Card card, unsigned* percent) {
  return answer(card, "busy", percent);
}
int nvmlDeviceGetMemoryInfo_v2(Card card, Wide* memory) {
  return static_cast<unsigned>(memory[0]) == 0x2000028 ? answer(card, "used", memory + 4)
                                                       : not_supported;
}
}
// NOLINTEND(readability-identifier-naming)
