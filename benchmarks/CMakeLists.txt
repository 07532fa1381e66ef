# Workloads register themselves and nothing refers to them, so their objects are linked whole.
# Linking assay_benchmarks brings every single-device workload.
add_library(assay_benchmarks INTERFACE)
function(assay_workloads name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_library(${name} OBJECT ${arg_SOURCES})
  target_link_libraries(${name} PUBLIC ${arg_USES})
  target_link_libraries(assay_benchmarks INTERFACE ${name})
  target_sources(assay_benchmarks INTERFACE $<TARGET_OBJECTS:${name}>)
endfunction()

assay_glob(sources common/*.cpp)
assay_workloads(assay_common_workloads SOURCES ${sources} USES assay_fixtures)

assay_glob(sources opencl/*.cpp)
list(FILTER sources EXCLUDE REGEX "_clblast\\.cpp$")
if(sources)
  assay_workloads(assay_opencl_workloads SOURCES ${sources} USES assay_opencl)
endif()

if(ASSAY_WITH_CLBLAST)
  assay_glob(sources opencl/*_clblast.cpp)
  assay_workloads(assay_clblast_workloads SOURCES ${sources} USES assay_opencl ${CLBLAST_LIBRARY})
  target_include_directories(assay_clblast_workloads SYSTEM PRIVATE ${CLBLAST_INCLUDE_DIR})
endif()

if(ASSAY_WITH_CUDA)
  assay_glob(sources cuda/*.cpp cuda/*.cu)
  assay_workloads(assay_cuda_workloads SOURCES ${sources} USES assay_cuda CUDA::cublas CUDA::cufft)
endif()

if(ASSAY_WITH_MPI)
  add_subdirectory(mpi)
endif()
