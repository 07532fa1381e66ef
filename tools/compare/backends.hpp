// CUDA against OpenCL, and each kernel against its library row.
#pragma once

#include <string>
#include <vector>

#include "tools/compare/document.hpp"
#include "tools/compare/results.hpp"

namespace assay::compare {

// These point into the platforms that they were made from.
struct BackendPair {
  std::string device;
  const Case* cuda = nullptr;  // either may be absent
  const Case* opencl = nullptr;

  bool timed() const { return cuda && opencl && cuda->measured() && opencl->measured(); }
  double ratio() const { return opencl->time_ns / cuda->time_ns; }
  std::string name() const { return CaseName((cuda ? cuda : opencl)->name).portable(); }
};

struct LibraryPair {
  const Platform* platform = nullptr;
  const Case* kernel = nullptr;
  const Case* library = nullptr;
  double speed = 0;  // the kernel's rate over the library's
};

struct Backends {
  std::vector<BackendPair> pairs;
  std::vector<LibraryPair> libraries;
  std::vector<std::string> notes;
  bool any_failed = false;
};

Backends compare_backends(const std::vector<Platform>& platforms);
Document describe_backends(const Backends& backends);

}  // namespace assay::compare
