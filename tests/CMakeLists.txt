include(GoogleTest)
add_compile_options(-O0) # tests take longer to optimise than to run
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# A test program from the files that match. It has the workloads, the back ends and the harness.
function(assay_tests name)
  assay_glob(sources ${ARGN} support/*.cpp)
  add_executable(${name} ${sources})
  assay_expose_folder(${name} PRIVATE)
  assay_compile_in_batches(${name})
  target_link_libraries(${name} PRIVATE assay_workloads assay::builtin assay::backends assay::harness
                                        GTest::gmock GTest::gtest_main)
  set(discovery DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
  # On a shared device, the wait for a turn can be as long as a fast clock's false time.
  set(alone "*/fast_clock")
  if(EXISTS /dev/nvidiactl) # to a check, the other tests are other programs
    string(APPEND alone ":HealthRun.*:HealthJob.*:HostTroubles.*:Stability.*:BurnIn?*.*:RunSummary.*:OwnWorkload.*")
  endif()
  gtest_discover_tests(${name} ${discovery} TEST_FILTER "-*PastTwoToThe31*:${alone}" PROPERTIES TIMEOUT 900)
  gtest_discover_tests(${name} ${discovery} TEST_FILTER "${alone}"
                       PROPERTIES TIMEOUT 900 RUN_SERIAL ON)
  # These take most of a GPU's memory, so only one runs at a time.
  gtest_discover_tests(${name} ${discovery} TEST_FILTER "*PastTwoToThe31*"
                       PROPERTIES TIMEOUT 900 RESOURCE_LOCK gpu_memory COST 500)
endfunction()

# A library for LD_PRELOAD that passes OpenCL's calls on, and does harm.
function(assay_test_driver name source)
  add_library(${name} MODULE ${source})
  assay_compile_in_batches(${name})
  target_include_directories(${name} SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
  target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS})
endfunction()

assay_tests(workload_tests registry/*.cpp)
set(shards 8)
foreach(shard RANGE 1 ${shards})
  add_test(NAME Oclgrind.FindsNoRaceOrOverrun/${shard}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/oclgrind.sh $<TARGET_FILE:workload_tests>)
  math(EXPR index "${shard} - 1")
  set_tests_properties(Oclgrind.FindsNoRaceOrOverrun/${shard} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 1200
                       COST 100 ENVIRONMENT "GTEST_TOTAL_SHARDS=${shards};GTEST_SHARD_INDEX=${index}")
endforeach()

assay_test_driver(faulty_driver faulty_driver/shim.cpp)
assay_test_driver(unstable_driver faulty_driver/unstable.cpp)
assay_test_driver(impostor_driver faulty_driver/impostor.cpp)
assay_test_driver(mock_nvml faulty_driver/nvml.cpp)
assay_test_driver(failing_nvml faulty_driver/failing_nvml.cpp)
add_test(NAME FaultInjection.EachKindIsFoundAndPlaced
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fault_injection/measure.sh data $<TARGET_FILE:assay> 1 5
                 --stress=1ms --device=opencl --stress-memory=0.0001 --axis=rounds=2048
                 "--benchmark_filter=stability/(arithmetic|memory)")
add_test(NAME Recipes.DrainTheRightHostsUnderSlurm
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/mpi/hosts.sh with ${CMAKE_CURRENT_SOURCE_DIR}/recipes/slurm.sh
                 ${PROJECT_BINARY_DIR})
add_test(NAME Recipes.AlertsFireWhenTheyShould
         COMMAND sh -c "command -v promtool || exit 77; promtool test rules alerts.yml"
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/recipes)
set_tests_properties(Recipes.DrainTheRightHostsUnderSlurm Recipes.AlertsFireWhenTheyShould
                     PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
assay_add_program(odd SOURCES end_to_end/actors/odd_workloads.cpp KERNELS end_to_end/actors/odd_workloads.cl)
assay_compile_in_batches(odd_workloads)
assay_add_program(mistaken SOURCES end_to_end/actors/mistaken_workloads.cpp
                  KERNELS end_to_end/actors/mistaken_workloads.cl end_to_end/actors/plain_kernels.cu)
assay_compile_in_batches(mistaken_workloads)
assay_tests(program_tests harness/*.cpp end_to_end/*.cpp compatibility/*.cpp)
target_link_libraries(program_tests PRIVATE nlohmann_json::nlohmann_json)
add_dependencies(program_tests assay assay-compare faulty_driver unstable_driver impostor_driver mock_nvml odd
                 mistaken)
target_compile_definitions(
  program_tests
  PRIVATE ASSAY_PROGRAM="$<TARGET_FILE:assay>"
          COMPARE_PROGRAM="$<TARGET_FILE:assay-compare>"
          CMAKE_PROGRAM="${CMAKE_COMMAND}"
          CXX_PROGRAM="${CMAKE_CXX_COMPILER}"
          NVCC_PROGRAM="${CUDAToolkit_NVCC_EXECUTABLE}"
          CUDA_LIBRARY_FOLDER="${CUDAToolkit_LIBRARY_DIR}"
          CXX_FLAGS="$<$<BOOL:${ASSAY_SANITIZE}>:-fsanitize=address -fsanitize=undefined>"
          FAULTY_DRIVER="$<TARGET_FILE:faulty_driver>"
          UNSTABLE_DRIVER="$<TARGET_FILE:unstable_driver>"
          IMPOSTOR_DRIVER="$<TARGET_FILE:impostor_driver>"
          MOCK_NVML="$<TARGET_FILE:mock_nvml>"
          ODD_WORKLOADS="$<TARGET_FILE:odd>"
          MISTAKEN_WORKLOADS="$<TARGET_FILE:mistaken>"
          ASSAY_VERSION="${PROJECT_VERSION}"
          SOURCE_ROOT="${PROJECT_SOURCE_DIR}"
          BUILD_ROOT="${PROJECT_BINARY_DIR}"
          BUILT_WITH_CUDA=$<IF:$<BOOL:${ASSAY_WITH_CUDA}>,true,false>
          BUILT_WITH_CLBLAST=$<IF:$<BOOL:${ASSAY_WITH_CLBLAST}>,true,false>
          BUILT_WITH_MPI=$<IF:$<BOOL:${ASSAY_WITH_MPI}>,true,false>)

find_library(OCLGRIND_DRIVER oclgrind-rt-icd PATH_SUFFIXES oclgrind)
target_compile_definitions(program_tests PRIVATE OCLGRIND_DRIVER="${OCLGRIND_DRIVER}")
if(ASSAY_WITH_CUDA)
  foreach(library cuda nvrtc)
    assay_test_driver(mock_${library} faulty_driver/${library}.cpp)
    target_include_directories(mock_${library} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
    add_dependencies(program_tests mock_${library})
  endforeach()
  target_compile_definitions(program_tests PRIVATE MOCK_CUDA="$<TARGET_FILE:mock_cuda>"
                                                   MOCK_NVRTC="$<TARGET_FILE:mock_nvrtc>")
endif()

if(ASSAY_WITH_MPI)
  # assay-mpi with imaginary devices and workloads, and a driver whose device goes wrong over time.
  add_executable(scripted_ranks mpi/actors/scripted_ranks.cpp)
  assay_compile_in_batches(scripted_ranks)
  target_link_libraries(scripted_ranks PRIVATE assay::ranks)
  assay_test_driver(ailing_driver mpi/actors/ailing_driver.cpp)
  assay_test_driver(garbling_network mpi/actors/garbling_network.cpp)
  target_link_libraries(garbling_network PRIVATE MPI::MPI_CXX)

  assay_glob(sources mpi/*.cpp)
  target_sources(program_tests PRIVATE ${sources} ${PROJECT_SOURCE_DIR}/benchmarks/mpi/pairing.cpp
                                       ${PROJECT_SOURCE_DIR}/benchmarks/mpi/schedule.cpp)
  add_dependencies(program_tests assay-mpi scripted_ranks ailing_driver garbling_network)
  target_compile_definitions(
    program_tests
    PRIVATE MPIRUN="${MPIEXEC_EXECUTABLE}"
            ASSAY_MPI_PROGRAM="$<TARGET_FILE:assay-mpi>"
            SCRIPTED_RANKS="$<TARGET_FILE:scripted_ranks>"
            GARBLING_NETWORK="$<TARGET_FILE:garbling_network>"
            AILING_DRIVER="$<TARGET_FILE:ailing_driver>")
endif()

# The example, under this project's warnings and linter. A test builds it as a user would.
file(GLOB example ${PROJECT_SOURCE_DIR}/examples/own-workload/*.cpp)
assay_add_workloads(example_workloads "${example}" assay::fixtures)
assay_compile_in_batches(example_workloads)

add_subdirectory(compare)
