assay_glob(sources *.cpp)
add_executable(compare_tests ${sources} ../support/process.cpp)
set_target_properties(compare_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
assay_expose_folder(compare_tests PRIVATE)
target_link_libraries(compare_tests PRIVATE assay_compare GTest::gtest_main)
target_compile_definitions(compare_tests PRIVATE
  ASSAY_COMPARE="$<TARGET_FILE:assay-compare>"
  ASSAY_VERSION="${PROJECT_VERSION}"
  REFERENCE_RESULTS="${PROJECT_SOURCE_DIR}/results"
  RECORDED_RESULTS="${CMAKE_CURRENT_SOURCE_DIR}/recorded"
  FAKE_BENCHMARK="${CMAKE_CURRENT_SOURCE_DIR}/fake-benchmark.sh"
  REPORT_PROBE="${CMAKE_CURRENT_SOURCE_DIR}/report-probe.js")
assay_compile_in_batches(compare_tests)
add_dependencies(compare_tests assay-compare)

include(GoogleTest)
gtest_discover_tests(compare_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)
