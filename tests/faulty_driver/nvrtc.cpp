// An NVRTC that compiles nothing, and is the only one to know compute capability 50.0.
#include <nvrtc.h>

nvrtcResult nvrtcVersion(int* major, int* minor) {
  *major = 13;
  *minor = 9;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetNumSupportedArchs(int* count) {
  *count = 1;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int* known) {
  *known = 500;
  return NVRTC_SUCCESS;
}
