// Loaded with LD_PRELOAD, it makes an OpenCL device that started well go wrong in the way that the
// variable ASSAY_FAULT names.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

/// The first two arguments that were set last.
std::array<cl_mem, 2> buffers{};

void flip(cl_command_queue queue, cl_mem buffer, cl_uint bits) {
  constexpr std::size_t offset = 1236;
  cl_uint word = 0;
  REAL(clEnqueueReadBuffer)(queue, buffer, CL_TRUE, offset, 4, &word, 0, nullptr, nullptr);
  word ^= bits;
  REAL(clEnqueueWriteBuffer)(queue, buffer, CL_TRUE, offset, 4, &word, 0, nullptr, nullptr);
}

}  // namespace

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  if (index < buffers.size() && size == sizeof(cl_mem)) std::memcpy(&buffers[index], value, size);
  return REAL(clSetKernelArg)(kernel, index, size, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint waits, const cl_event* wait_list, cl_event* event) {
  static const char* const variable = std::getenv("ASSAY_FAULT");
  static std::map<std::string, int> launches;
  const std::string fault = variable != nullptr ? variable : "";
  std::array<char, 256> text{};
  REAL(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, text.size(), text.data(), nullptr);
  const std::string name = text.data();
  const int launch = ++launches[name];

  if (name == "compare_halves") {
    if (fault == "flip_one_bit" && launch == 2) flip(queue, buffers[1], 1);
    if (fault == "flip_in_both_halves" && launch == 1) {
      for (cl_mem half : buffers) flip(queue, half, 1U << 31);
    }
  }
  if (fault == "skip_" + name) {
    return REAL(clEnqueueMarkerWithWaitList)(queue, waits, wait_list, event);
  }
  if (fault == "fail_" + name && launch > 1) return CL_OUT_OF_RESOURCES;
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, waits,
                                      wait_list, event);
}
