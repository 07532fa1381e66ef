cmake_minimum_required(VERSION 3.22)
project(assay VERSION 1.0.0 LANGUAGES C CXX
        DESCRIPTION "Benchmarks for OpenCL and CUDA devices that check their answers")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(BuildSettings)

find_package(fmt REQUIRED)
find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)

option(ASSAY_TESTS "Build the tests" ON)
if(ASSAY_TESTS)
  find_package(GTest REQUIRED)
  enable_testing()
endif()

add_subdirectory(tools/compare)
