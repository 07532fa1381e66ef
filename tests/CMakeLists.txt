include(GoogleTest)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

assay_glob(sources support/*.cpp)
add_library(assay_test_support STATIC ${sources})
target_link_libraries(assay_test_support PUBLIC assay_suite GTest::gtest)

# A test program from every source file of a folder.
function(assay_tests name folder)
  assay_glob(sources ${folder}/*.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE assay_test_support GTest::gtest_main ${ARGN})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 900)
endfunction()

assay_tests(workload_tests registry)
assay_tests(harness_tests harness)

add_library(faulty_driver MODULE faulty_driver/shim.cpp)
target_include_directories(faulty_driver SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(faulty_driver PRIVATE ${CMAKE_DL_LIBS})

assay_tests(end_to_end_tests end_to_end nlohmann_json::nlohmann_json)
add_dependencies(end_to_end_tests assay faulty_driver)
target_compile_definitions(
  end_to_end_tests
  PRIVATE ASSAY_PROGRAM="$<TARGET_FILE:assay>" FAULTY_DRIVER="$<TARGET_FILE:faulty_driver>"
          ASSAY_VERSION="${PROJECT_VERSION}" SOURCE_ROOT="${PROJECT_SOURCE_DIR}")

add_test(NAME Oclgrind.FindsNoRaceOrOverrun
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/oclgrind.sh $<TARGET_FILE:workload_tests>)
set_tests_properties(Oclgrind.FindsNoRaceOrOverrun PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 1200 COST 1000)

if(ASSAY_WITH_MPI AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/mpi)
  add_subdirectory(mpi)
endif()
