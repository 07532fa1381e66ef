// A libcuda that lists one card and can open none. MOCK_CUDA is its version, as in 12040, and
// MOCK_CAPABILITY the card's, as in 90.
#include <cuda.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>

namespace {

int setting(const char* name) { return std::atoi(std::getenv(name)); }

}  // namespace

CUresult cuDriverGetVersion(int* version) {
  *version = setting("MOCK_CUDA");
  return CUDA_SUCCESS;
}

CUresult cuInit(unsigned) {
  return setting("MOCK_CAPABILITY") == 0 ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult, const char** text) {
  *text = "the mock has no card";
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  *count = 1;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  *device = ordinal;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int room, CUdevice) {
  std::snprintf(name, room, "Mock GPU");
  return CUDA_SUCCESS;
}

extern "C" CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice) {
  std::memset(uuid, 0xab, sizeof *uuid);
  return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) {
  *bytes = size_t{80} << 30;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice) {
  const std::map<CUdevice_attribute, int> values{
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 48 << 10},
      {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 1'980'000},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 132},
      {CU_DEVICE_ATTRIBUTE_INTEGRATED, 0},
      {CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID, 1},
      {CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, 0x3b},
      {CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID, 2},
      {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 2'500'000},
      {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 5120},
      {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 50 << 20},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, setting("MOCK_CAPABILITY") / 10},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, setting("MOCK_CAPABILITY") % 10}};
  if (!values.contains(which)) return CUDA_ERROR_INVALID_VALUE;
  *value = values.at(which);
  return CUDA_SUCCESS;
}
