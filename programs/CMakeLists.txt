# The harness, the back ends and every single-device workload.
add_library(assay_suite STATIC backends.cpp)
target_link_libraries(assay_suite PUBLIC assay_harness assay_opencl INTERFACE assay_benchmarks)
if(ASSAY_WITH_CUDA)
  target_link_libraries(assay_suite PUBLIC assay_cuda)
  target_compile_definitions(assay_suite PUBLIC ASSAY_WITH_CUDA)
endif()

add_executable(assay assay.cpp)
target_link_libraries(assay PRIVATE assay_suite)
install(TARGETS assay)

if(ASSAY_WITH_MPI)
  add_executable(assay-mpi assay_mpi.cpp)
  target_link_libraries(assay-mpi PRIVATE assay_mpi_workloads assay_suite)
  install(TARGETS assay-mpi)
endif()
