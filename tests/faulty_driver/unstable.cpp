// An OpenCL driver under development: loaded with LD_PRELOAD, it gives way once in a run.
//   UNSTABLE_HOW    crash, hang, exit, or lose_context, after which every call in the process fails
//   UNSTABLE_IN     listing, open, build, launch, read or release
//   UNSTABLE_AT     at which of those calls, counted over all the run's processes
//   UNSTABLE_COUNT  a file to count them in
//   UNSTABLE_FOR_GOOD  if set, no context can be made afterwards
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string_view>

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

bool is_lost = false;

std::string_view setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

long count_call(bool counts) {
  static const int file =
      open(setting("UNSTABLE_COUNT").data(), O_WRONLY | O_CREAT | O_APPEND, 0666);
  return !counts || write(file, ".", 1) == 1 ? lseek(file, 0, SEEK_END) : -1;
}

// The driver's own count includes commands that its threads have yet to put away.
std::map<cl_mem, int>& further_holders() {
  thread_local auto* const holders = new std::map<cl_mem, int>;  // used while the process exits
  return *holders;
}

long fatal_call() { return std::atol(setting("UNSTABLE_AT").data()); }

bool fails(std::string_view call) {
  if (is_lost || setting("UNSTABLE_IN") != call || count_call(true) != fatal_call()) return is_lost;
  std::printf("driver: giving way in process %d\n", getpid());
  const std::string_view how = setting("UNSTABLE_HOW");
  // A real fault comes back after a handler, such as that of a driver's LLVM, has returned.
  while (how == "crash") std::raise(SIGSEGV);
  if (how == "exit") _exit(7);
  while (how == "hang") pause();
  return is_lost = true;
}

}  // namespace

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                      cl_device_id* devices, cl_uint* count) {
  return fails("listing") ? CL_OUT_OF_RESOURCES
                          : REAL(clGetDeviceIDs)(platform, type, room, devices, count);
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* devices,
                           void(CL_CALLBACK* notify)(const char*, const void*, size_t, void*),
                           void* user_data, cl_int* status) {
  const bool is_gone = !setting("UNSTABLE_FOR_GOOD").empty() && count_call(false) >= fatal_call();
  if (!is_gone && !fails("open"))
    return REAL(clCreateContext)(properties, count, devices, notify, user_data, status);
  *status = CL_DEVICE_NOT_AVAILABLE;
  return nullptr;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void(CL_CALLBACK* notify)(cl_program, void*),
                      void* user_data) {
  return fails("build") ? CL_OUT_OF_RESOURCES
                        : REAL(clBuildProgram)(program, count, devices, options, notify, user_data);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint waits, const cl_event* wait_list, cl_event* event) {
  if (fails("launch")) return CL_OUT_OF_RESOURCES;
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, waits,
                                      wait_list, event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem from, cl_bool blocking, size_t offset,
                           size_t bytes, void* to, cl_uint waits, const cl_event* wait_list,
                           cl_event* event) {
  if (fails("read")) return CL_OUT_OF_RESOURCES;
  return REAL(clEnqueueReadBuffer)(queue, from, blocking, offset, bytes, to, waits, wait_list,
                                   event);
}

cl_int clRetainMemObject(cl_mem memory) {
  ++further_holders()[memory];
  return REAL(clRetainMemObject)(memory);
}

cl_int clReleaseMemObject(cl_mem memory) {
  int& others = further_holders()[memory];
  if (others == 0 && fails("release")) return CL_OUT_OF_RESOURCES;
  if (others > 0) --others;
  return REAL(clReleaseMemObject)(memory);
}

cl_int clFinish(cl_command_queue queue) {
  return is_lost ? CL_OUT_OF_RESOURCES : REAL(clFinish)(queue);
}
