// A faulty OpenCL driver: loaded with LD_PRELOAD, it passes calls on to the real one and does the
// harm that the variable ASSAY_FAULT names, which may be several.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <set>
#include <string>
#include <thread>
#include <vector>

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

bool fault_is(std::string_view name) {
  static const char* const fault = std::getenv("ASSAY_FAULT");
  return fault != nullptr && std::string_view(fault).find(name) != std::string_view::npos;
}

std::string name_of(cl_kernel kernel) {
  std::array<char, 256> name{};
  REAL(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
  return name.data();
}

// Up to eight bytes in the middle. Overwriting, unlike flipping, cannot be undone by a second
// fault.
void corrupt(void* data, std::size_t bytes) {
  const std::size_t middle = bytes / 16 * 8;
  std::memset(static_cast<char*>(data) + middle, 0x5a, std::min<std::size_t>(8, bytes - middle));
}

cl_int do_nothing(cl_command_queue queue, cl_uint waits, const cl_event* wait_list,
                  cl_event* event) {
  return REAL(clEnqueueMarkerWithWaitList)(queue, waits, wait_list, event);
}

std::set<cl_command_queue> flushed_queues;

void delay_later_commands(cl_command_queue queue) {
  cl_context context = nullptr;
  REAL(clGetCommandQueueInfo)(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, nullptr);
  cl_event gate = REAL(clCreateUserEvent)(context, nullptr);
  REAL(clEnqueueBarrierWithWaitList)(queue, 1, &gate, nullptr);
  std::thread([gate] {
    usleep(200'000);
    REAL(clSetUserEventStatus)(gate, CL_COMPLETE);
  }).detach();
}

}  // namespace

cl_int clFlush(cl_command_queue queue) {
  if (fault_is("hasty_finish")) flushed_queues.insert(queue);
  return REAL(clFlush)(queue);
}

cl_int clFinish(cl_command_queue queue) {
  if (flushed_queues.erase(queue) > 0) return CL_SUCCESS;
  return REAL(clFinish)(queue);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint waits, const cl_event* wait_list, cl_event* event) {
  if (fault_is("killed")) raise(SIGKILL);
  if (fault_is("hang_in_flops") && name_of(kernel) == "flops") {
    std::fputs("the driver hangs\n", stderr);
    for (;;) pause();
  }
  std::vector<size_t> range(global, global + dimensions);
  // Inputs stay right, so that it is the workload's own kernel that a check must catch.
  if (fault_is("drop_last_groups") && name_of(kernel) != "fill_random") {
    cl_uint d = 0;
    while (local != nullptr && d < dimensions && range[d] == local[d]) ++d;
    if (local == nullptr || d == dimensions) return do_nothing(queue, waits, wait_list, event);
    range[d] -= local[d];
  }
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, range.data(), local, waits,
                                      wait_list, event);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                           size_t to_offset, size_t bytes, cl_uint waits, const cl_event* wait_list,
                           cl_event* event) {
  if (fault_is("shorten_transfers") || fault_is("shorten_copies")) bytes = (bytes + 1) / 2;
  return REAL(clEnqueueCopyBuffer)(queue, from, to, from_offset, to_offset, bytes, waits, wait_list,
                                   event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem to, cl_bool blocking, size_t offset,
                            size_t bytes, const void* from, cl_uint waits,
                            const cl_event* wait_list, cl_event* event) {
  if (fault_is("shorten_transfers")) bytes = (bytes + 1) / 2;
  return REAL(clEnqueueWriteBuffer)(queue, to, blocking, offset, bytes, from, waits, wait_list,
                                    event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem from, cl_bool blocking, size_t offset,
                           size_t bytes, void* to, cl_uint waits, const cl_event* wait_list,
                           cl_event* event) {
  if (fault_is("shorten_transfers")) bytes = (bytes + 1) / 2;
  if (fault_is("hasty_finish")) delay_later_commands(queue);
  const bool corrupts = fault_is("corrupt_readback");
  const cl_int status = REAL(clEnqueueReadBuffer)(queue, from, corrupts ? CL_TRUE : blocking,
                                                  offset, bytes, to, waits, wait_list, event);
  if (corrupts && status == CL_SUCCESS) corrupt(to, bytes);
  return status;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host,
                      cl_int* status) {
  if (!fault_is("fail_allocation"))
    return REAL(clCreateBuffer)(context, flags, bytes, host, status);
  if (status != nullptr) *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return nullptr;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void(CL_CALLBACK* notify)(cl_program, void*),
                      void* user_data) {
  static int builds = 0;
  const bool is_first = ++builds == 1;
  if (fault_is("fail_builds") || (fault_is("fail_first_build") && is_first)) {
    return CL_BUILD_PROGRAM_FAILURE;
  }
  return REAL(clBuildProgram)(program, count, devices, options, notify, user_data);
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info which, size_t size, void* value,
                               size_t* size_returned) {
  const cl_int status = REAL(clGetEventProfilingInfo)(event, which, size, value, size_returned);
  if (status != CL_SUCCESS || value == nullptr) return status;
  auto& stamp = *static_cast<cl_ulong*>(value);
  if (fault_is("slow_clock")) stamp = stamp / 4 * 3;
  if (fault_is("fast_clock")) stamp *= 2;
  if (fault_is("frozen_clock")) stamp = 1;
  cl_command_type type = 0;
  REAL(clGetEventInfo)(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, nullptr);
  if (fault_is("unstamped_markers") && type == CL_COMMAND_MARKER) stamp = 0;
  return status;
}
