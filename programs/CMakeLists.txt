# The `main` functions that assay_add_program links, and the back ends that they open.
assay_library(backends SOURCES backends.cpp USES assay::opencl assay::cuda_driver)
if(ASSAY_WITH_CUDA)
  target_link_libraries(assay_backends PUBLIC assay::cuda)
  target_compile_definitions(assay_backends PUBLIC ASSAY_WITH_CUDA)
endif()

assay_library(main SOURCES assay.cpp PRIVATE assay::harness assay::backends)
if(ASSAY_WITH_MPI)
  assay_library(mpi_main SOURCES assay_mpi.cpp PRIVATE assay::ranks assay::backends)
endif()
