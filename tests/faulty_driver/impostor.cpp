// Loaded with LD_PRELOAD, it makes the real device answer as the one that IMPOSTOR names, and holds
// launches to that one's limits. IMPOSTOR_BUS is the first device's PCI bus. The facts are from
// published output of clinfo.
//
// The card on the bus IMPOSTOR_HANGS never ends a launch, and the one on IMPOSTOR_TAKEN is another
// process's. The file IMPOSTOR_LOG gets the bus of each card that is given a context.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <string>

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

struct Profile {
  std::string name;
  std::string extensions;
  cl_uint compute_units, clock_mhz;
  cl_ulong cache_bytes, local_bytes;
  std::size_t group, kernel_group;
  std::array<std::size_t, 3> sides{1024, 1024, 1024};
  cl_uint intel_version = 0;
  std::size_t narrowest_sub_group = 0;
  cl_int group_refusal = CL_INVALID_WORK_GROUP_SIZE;
};

const Profile& profile() {
  const std::string amd = "cl_khr_fp64 cl_khr_int64_base_atomics cl_amd_device_attribute_query";
  const std::string intel =
      "cl_khr_int64_base_atomics cl_intel_device_attribute_query cl_intel_required_subgroup_size";
  const std::string plain = "cl_khr_fp64 cl_khr_int64_base_atomics";
  // clang-format off
  static const std::map<std::string, Profile> all{
      {"mi210", {"gfx90a:sramecc+:xnack-", amd, 104, 1700, 16 << 10, 64 << 10, 256, 256}},
      {"rx7900", {"gfx1100", amd, 48, 2371, 32 << 10, 64 << 10, 256, 256}},
      {"a770", {"Intel(R) Arc(TM) A770 Graphics", intel, 512, 2400, 16 << 20, 64 << 10, 1024, 512, {1024, 1024, 1024}, 0x30dc008, 8}},
      {"max1100", {"Intel(R) Data Center GPU Max 1100", intel + " cl_khr_fp64", 448, 1550, 108 << 20, 128 << 10, 1024, 1024, {1024, 1024, 1024}, 0x30f0007, 16}},
      // No real devices: kernels that may have less than the device, and groups of one dimension.
      {"tight", {"tight", plain, 8, 1000, 0, 16 << 10, 256, 128}},
      {"plain", {"plain", amd, 8, 1000, 0, 32 << 10, 256, 256}},
      {"flat", {"flat", plain, 8, 1000, 0, 32 << 10, 1024, 1024, {1024, 1, 1}}},
      // NVIDIA's way to refuse a group with too many registers. No kernel with PTX builds here.
      {"nvidia", {"nvidia", plain + " cl_nv_device_attribute_query", 8, 1000, 0, 48 << 10, 1024, 256, {1024, 1024, 64}, 0, 0, CL_OUT_OF_RESOURCES}}};
  // clang-format on
  return all.at(std::getenv("IMPOSTOR"));
}

struct Answer {
  std::size_t room;
  void* value;
  std::size_t* size;

  cl_int bytes(const void* from, std::size_t count) const {
    if (value != nullptr && room < count) return CL_INVALID_VALUE;
    if (value != nullptr) std::memcpy(value, from, count);
    if (size != nullptr) *size = count;
    return CL_SUCCESS;
  }
  template <class T>
  cl_int operator()(const T& fact) const {
    return bytes(&fact, sizeof fact);
  }
  cl_int operator()(const std::string& text) const { return bytes(text.c_str(), text.size() + 1); }
};

int number_in(const char* variable, int otherwise) {
  const char* const text = std::getenv(variable);
  return text != nullptr ? std::atoi(text) : otherwise;
}

int bus_of(cl_device_id device) {
  cl_platform_id platform = nullptr;
  REAL(clGetDeviceInfo)(device, CL_DEVICE_PLATFORM, sizeof(void*), &platform, nullptr);
  std::array<cl_device_id, 16> all{};
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, all.size(), all.data(), nullptr);
  return number_in("IMPOSTOR_BUS", 0xc3) +
         static_cast<int>(std::ranges::find(all, device) - all.begin());
}

std::array<cl_uchar, 24> amd_topology(cl_device_id device) {
  std::array<cl_uchar, 24> topology{1};
  topology[21] = static_cast<cl_uchar>(bus_of(device));
  return topology;
}

}  // namespace

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* devices,
                           void (*notify)(const char*, const void*, size_t, void*), void* data,
                           cl_int* status) {
  if (bus_of(*devices) == number_in("IMPOSTOR_TAKEN", -1)) {
    *status = CL_DEVICE_NOT_AVAILABLE;
    return nullptr;
  }
  if (const char* log = std::getenv("IMPOSTOR_LOG"))
    std::ofstream(log, std::ios::app) << bus_of(*devices) << '\n';
  return REAL(clCreateContext)(properties, count, devices, notify, data, status);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room, void* value,
                       size_t* size) {
  const Answer answer{room, value, size};
  const Profile& p = profile();
  // clang-format off
  switch (what) {
    case CL_DEVICE_NAME: return answer(p.name);
    case CL_DEVICE_EXTENSIONS: return answer(p.extensions);
    case CL_DEVICE_TYPE: return answer(cl_device_type{CL_DEVICE_TYPE_GPU});
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return answer(cl_bool{CL_FALSE});
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT: return answer(cl_uint{1});
    case CL_DEVICE_MAX_COMPUTE_UNITS: return answer(p.compute_units);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return answer(p.clock_mhz);
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return answer(p.cache_bytes);
    case CL_DEVICE_LOCAL_MEM_SIZE: return answer(p.local_bytes);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return answer(p.group);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return answer(p.sides);
    case 0x4000: return answer(cl_uint{5});  // NVIDIA's compute capability
    case 0x4001: return answer(cl_uint{2});
    case 0x4037: return answer(amd_topology(device));
    case 0x4108: return answer(std::array<std::size_t, 2>{p.narrowest_sub_group, 32});
    case 0x4250: return answer(p.intel_version);
    default: return REAL(clGetDeviceInfo)(device, what, room, value, size);
  }
  // clang-format on
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info what, size_t room, void* value,
                                size_t* size) {
  if (what == CL_KERNEL_WORK_GROUP_SIZE) return Answer{room, value, size}(profile().kernel_group);
  return REAL(clGetKernelWorkGroupInfo)(kernel, device, what, room, value, size);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint waits, const cl_event* wait_list, cl_event* event) {
  cl_device_id device = nullptr;
  clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(void*), &device, nullptr);
  while (bus_of(device) == number_in("IMPOSTOR_HANGS", -1)) pause();
  std::size_t items = 1;
  for (cl_uint d = 0; local != nullptr && d < dimensions; ++d) {
    if (local[d] > profile().sides.at(d)) return CL_INVALID_WORK_ITEM_SIZE;
    items *= local[d];
  }
  if (items > profile().kernel_group) return profile().group_refusal;
  cl_ulong local_bytes = 0;
  REAL(clGetKernelWorkGroupInfo)
  (kernel, nullptr, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes, &local_bytes, nullptr);
  if (local_bytes > profile().local_bytes) return CL_OUT_OF_RESOURCES;
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, waits,
                                      wait_list, event);
}
