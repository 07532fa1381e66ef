cmake_minimum_required(VERSION 3.22)
project(assay VERSION 1.0.0 LANGUAGES C CXX
        DESCRIPTION "Benchmarks for OpenCL and CUDA devices that check their answers")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(BuildSettings)
include(Dependencies)
if(ASSAY_TESTS)
  enable_testing()
endif()

add_subdirectory(kernels)
add_subdirectory(fixtures)
add_subdirectory(benchmarks)
add_subdirectory(programs)
add_subdirectory(tools/compare)
if(ASSAY_TESTS)
  add_subdirectory(tests)
endif()
