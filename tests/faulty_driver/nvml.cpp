// An NVML with one card, which reads whatever the test has put into `mock_nvml`.
#include <cstring>
#include <map>
#include <string>
#include <utility>

#include "nvml_types.hpp"

extern "C" {
std::map<std::string, Wide> mock_nvml;
}

namespace {

template <class Value>
int answer(const char* key, Value* value) {
  if (mock_nvml.contains("lost")) return is_lost;
  if (!mock_nvml.contains(key)) return not_supported;
  *value = static_cast<Value>(mock_nvml.at(key));
  return 0;
}

int list_length(const char* key, unsigned* length) {
  const int status = answer(key, length);
  return status == 0 && *length > 0 ? too_short : status;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
int nvmlInit_v2() { return 0; }
int nvmlDeviceGetHandleByUUID(const char* uuid, void**) { return std::strcmp(uuid, "GPU-mock"); }
int nvmlDeviceGetClockInfo(void*, int, unsigned* mhz) { return answer("clock", mhz); }
int nvmlDeviceGetCurrentClocksEventReasons(void*, Wide* bits) { return answer("reasons", bits); }
int nvmlDeviceGetEnforcedPowerLimit(void*, unsigned* limit) { return answer("limit", limit); }
int nvmlDeviceGetPowerManagementDefaultLimit(void*, unsigned* limit) {
  return answer("default_limit", limit);
}
int nvmlDeviceGetTotalEccErrors(void*, int kind, int, Wide* count) {
  return answer(kind == 0 ? "corrected" : "uncorrected", count);
}
int nvmlDeviceGetPcieReplayCounter(void*, unsigned* count) { return answer("replays", count); }
int nvmlDeviceGetRemappedRows(void*, unsigned*, unsigned* rows, unsigned* pending,
                              unsigned* failed) {
  answer("pending", pending);
  answer("failed", failed);
  return answer("rows", rows);
}
int nvmlDeviceGetRetiredPages(void*, int cause, unsigned* count, void*) {
  return list_length(cause == 1 ? "pages" : "corrected_pages", count);
}
int nvmlDeviceGetRetiredPagesPendingStatus(void*, int* is) { return answer("pages_pending", is); }
int nvmlDeviceGetNvLinkState(void*, unsigned link, int* is_up) {
  *is_up = link < mock_nvml.at("links_up") ? 1 : 0;
  return link < 4 ? 0 : not_supported;
}
int nvmlDeviceGetFieldValues(void*, int count, Field* fields) {
  for (Field* field = fields; field < fields + count; ++field)
    field->status = answer(("field_" + std::to_string(field->id)).c_str(), &field->value);
  return 0;
}
int nvmlEventSetCreate(void** set) {
  *set = &mock_nvml;
  return 0;
}
int nvmlEventSetWait_v2(void*, Wide* event, unsigned) {
  return answer("xid", event + 2) == 0 && mock_nvml.erase("xid") > 0 ? 0 : timed_out;
}
int nvmlDeviceGetComputeRunningProcesses_v3(void*, unsigned* count, void*) {
  return list_length("processes", count);
}
int nvmlDeviceGetGraphicsRunningProcesses_v3(void*, unsigned* count, void*) {
  return list_length("displays", count);
}
int nvmlDeviceGetUtilizationRates(void*, unsigned* percent) { return answer("busy", percent); }
int nvmlDeviceGetMemoryInfo_v2(void*, Wide* memory) {
  return static_cast<unsigned>(memory[0]) == 0x2000028 ? answer("used", memory + 4) : not_supported;
}
}
// NOLINTEND(readability-identifier-naming)
