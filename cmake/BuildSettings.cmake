# Language level, warnings and output folders shared by every target.
# -O3 takes longer to compile, and makes nothing that is timed faster.
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
option(ASSAY_WERROR "Treat compiler warnings as errors" OFF)
option(ASSAY_UNITY "Compile many files as one: a faster first build, and slower later ones" ON)
set(ASSAY_UNITY_BATCH 16 CACHE STRING "How many files; 0 is a whole library")
option(ASSAY_SANITIZE "Build host code with AddressSanitizer and UBSan" OFF)

# Designated initialisers leave fields out on purpose.
set(assay_cxx_options -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                      -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  list(APPEND assay_cxx_options -Wno-restrict) # false reports inside std::string
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND ASSAY_UNITY)
  list(APPEND assay_cxx_options -Wno-subobject-linkage) # it takes each source for a header
endif()
if(ASSAY_WERROR)
  list(APPEND assay_cxx_options -Werror)
endif()
if(ASSAY_SANITIZE)
  list(APPEND assay_cxx_options -fsanitize=address,undefined -fno-sanitize-recover=undefined)
  add_link_options($<HOST_LINK:-fsanitize=address> $<HOST_LINK:-fsanitize=undefined>)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${assay_cxx_options}>")

include(GNUInstallDirs)
# The other component is "development": what builds a program of one's own.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME programs)
# Installed programs still find the libraries of a conda environment or a site's MPI.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
