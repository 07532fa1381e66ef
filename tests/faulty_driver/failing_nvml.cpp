// Passes NVML's calls on to a real card, and alters the one reading that FAILING_NVML names.
#include <dlfcn.h>

#include <cstdlib>
#include <string_view>
#include <utility>

#include "nvml_types.hpp"

namespace {

bool has(std::string_view fault) {
  const char* const chosen = std::getenv("FAILING_NVML");
  return chosen != nullptr && fault == chosen;
}

template <class... Args>
int real(const char* name, Args... args) {
  return reinterpret_cast<int (*)(Args...)>(dlsym(RTLD_NEXT, name))(args...);
}

template <class Value>
int answer(Value* reading, Wide value) {
  *reading = static_cast<Value>(value);
  return 0;
}

/// A counter that is 0 at its first reading, and `later` from then on.
Wide risen_to(Wide later) {
  static bool was_read = false;
  return std::exchange(was_read, true) ? later : 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
int nvmlDeviceGetTotalEccErrors(void* card, int kind, int since, Wide* count) {
  if (kind == 0 && has("corrected")) return answer(count, risen_to(10));
  if (kind == 1 && has("uncorrected")) return answer(count, risen_to(1));
  return real(__func__, card, kind, since, count);
}
int nvmlDeviceGetRemappedRows(void* card, unsigned* corrected, unsigned* uncorrected,
                              unsigned* pending, unsigned* failed) {
  const int status = real(__func__, card, corrected, uncorrected, pending, failed);
  if (has("remapped")) return answer(uncorrected, *uncorrected + risen_to(1));
  if (has("remap_pending")) return answer(pending, 1);
  return has("remap_failed") ? answer(failed, 1) : status;
}
int nvmlDeviceGetRetiredPages(void* card, int cause, unsigned* count, void* pages) {
  if (cause == 1 && has("retired")) return answer(count, risen_to(1));
  return real(__func__, card, cause, count, pages);
}
int nvmlDeviceGetRetiredPagesPendingStatus(void* card, int* is_pending) {
  return has("retirement_pending") ? answer(is_pending, 1) : real(__func__, card, is_pending);
}
int nvmlDeviceGetPcieReplayCounter(void* card, unsigned* count) {
  if (has("lost")) return is_lost;
  return has("replays") ? answer(count, risen_to(100)) : real(__func__, card, count);
}
int nvmlDeviceGetCurrPcieLinkWidth(void* card, unsigned* lanes) {
  return has("narrow_link") ? answer(lanes, 8) : real(__func__, card, lanes);
}
int nvmlDeviceGetCurrPcieLinkGeneration(void* card, unsigned* generation) {
  return has("old_link") ? answer(generation, 4) : real(__func__, card, generation);
}
int nvmlDeviceGetNvLinkState(void* card, unsigned link, int* is_up) {
  if (link == 0 && has("nvlink_down")) return answer(is_up, 1 - risen_to(1));
  return link == 0 && has("nvlink_errors") ? answer(is_up, 1) : real(__func__, card, link, is_up);
}
int nvmlDeviceGetFieldValues(void* card, int count, Field* fields) {
  const int status = real(__func__, card, count, fields);
  const bool is_recovery = fields->id == 230 && has("recovery");
  if (!is_recovery && (fields->id != 162 || count < 9 || !has("nvlink_errors"))) return status;
  fields->status = 0;
  fields->type = 3;
  return answer(&fields->value, is_recovery ? 1 : risen_to(8));
}
int nvmlDeviceValidateInforom(void* card) { return has("inforom") ? 14 : real(__func__, card); }
int nvmlEventSetWait_v2(void* set, Wide* event, unsigned milliseconds) {
  static int calls = 0;
  return has("xid") && ++calls == 2 ? answer(event + 2, 48)
                                    : real(__func__, set, event, milliseconds);
}
int nvmlDeviceGetCurrentClocksEventReasons(void* card, Wide* reasons) {
  if (has("thermal")) return answer(reasons, 0x40);
  return has("power_brake") ? answer(reasons, 0x80) : real(__func__, card, reasons);
}
}
// NOLINTEND(readability-identifier-naming)
