# What runs workloads and reports on them.
assay_library(
  harness
  SOURCES */*.cpp
  USES assay::fixtures assay::analysis
  PRIVATE benchmark::benchmark ${CMAKE_DL_LIBS}
  HEADERS_ONLY CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(assay_harness PRIVATE ASSAY_VERSION="${PROJECT_VERSION}")

# The C headers that every reproducer gets, as string literals.
assay_glob(headers reproducer/replay.h ${PROJECT_SOURCE_DIR}/fixtures/*/replay_*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
set(entries "")
foreach(header IN LISTS headers)
  get_filename_component(name ${header} NAME)
  file(READ ${header} text)
  string(APPEND entries "{\"${name}\", R\"header(${text})header\"},\n")
endforeach()
file(CONFIGURE OUTPUT replay_headers.inc CONTENT "@entries@" @ONLY)
target_include_directories(assay_harness PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

if(ASSAY_WITH_MPI)
  assay_library(ranks SOURCES ranks/mpi/*.cpp USES assay::harness assay::mpi
                PRIVATE ${HWLOC_LIBRARY})
  target_include_directories(assay_ranks SYSTEM PRIVATE ${HWLOC_INCLUDE_DIR})
endif()
