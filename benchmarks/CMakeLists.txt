set(kernels ${PROJECT_SOURCE_DIR}/kernels)

# Every program has the shared kernel files, and the stability test for --stress.
assay_library(builtin OBJECT
              SOURCES common/algorithms/stability.cpp USES assay::fixtures)
assay_glob(builtin_kernels ${kernels}/lib/* ${kernels}/arch/* ${kernels}/algorithms/stability.cl
           ${kernels}/algorithms/fft.cl ${kernels}/algorithms/fft_serial.cl
           ${kernels}/algorithms/fft_serial.h ${kernels}/algorithms/fft_line.h ${kernels}/algorithms/fft_rounds.h)
assay_embed_kernels(assay_builtin ${builtin_kernels})
get_target_property(builtin_sources assay_builtin SOURCES)

add_library(assay_benchmark_headers INTERFACE)
assay_expose_folder(assay_benchmark_headers INTERFACE)
set(libraries assay_benchmark_headers assay::opencl)

assay_glob(sources common/*.cpp common/*/*.cpp opencl/*.cpp)
assay_glob(kernel_files ${kernels}/*/*)
list(REMOVE_ITEM sources ${builtin_sources})
list(REMOVE_ITEM kernel_files ${builtin_kernels})
if(ASSAY_WITH_CLBLAST)
  list(APPEND libraries clblast)
else()
  list(FILTER sources EXCLUDE REGEX "_clblast\\.cpp$")
endif()
if(ASSAY_WITH_CUDA)
  assay_glob(cuda_sources cuda/*.cpp cuda/*.cu)
  list(APPEND libraries assay::cuda)
endif()
if(ASSAY_WITH_MPI)
  assay_glob(mpi_sources mpi/*.cpp)
endif()
if(NOT ASSAY_WITH_NCCL)
  list(FILTER mpi_sources EXCLUDE REGEX "_nccl\\.cpp$")
endif()

assay_add_program(assay SOURCES ${sources} ${cuda_sources} KERNELS ${kernel_files}
                  LIBRARIES ${libraries} MPI_SOURCES ${mpi_sources})
assay_compile_in_batches(assay_workloads)
target_link_libraries(assay_workloads PRIVATE boost_headers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^14\\.")
  # False reports inside the copy of a std::vector of one element.
  target_compile_options(assay_workloads PRIVATE
                         "$<$<COMPILE_LANGUAGE:CXX>:-Wno-array-bounds;-Wno-stringop-overread>")
endif()
install(TARGETS assay)
if(ASSAY_WITH_MPI)
  assay_compile_in_batches(assay_mpi_workloads)
  install(TARGETS assay-mpi)
endif()
if(ASSAY_WITH_CLBLAST)
  assay_load_at_run_time(assay ${CLBLAST_LIBRARY})
  if(ASSAY_WITH_MPI)
    assay_load_at_run_time(assay-mpi ${CLBLAST_LIBRARY})
  endif()
endif()
if(ASSAY_WITH_NCCL)
  target_include_directories(assay_mpi_workloads SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
  assay_load_at_run_time(assay-mpi ${NCCL_LIBRARY})
endif()
