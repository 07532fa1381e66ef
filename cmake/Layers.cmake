# The project's libraries. Each sees the headers of its own folder and of what it links, so an
# include that goes the wrong way does not compile.

# The files that match, relative to the calling folder. A new one needs no line in a CMake file.
macro(assay_glob variable)
  file(GLOB ${variable} CONFIGURE_DEPENDS ${ARGN})
endmacro()

# Compiles TARGET's sources in batches, so no two of them may share a file-local name. Headers and
# templates are most of a build, and a batch reads them once.
function(assay_compile_in_batches target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${ASSAY_UNITY}
                                             UNITY_BUILD_BATCH_SIZE ${ASSAY_UNITY_BATCH})
endfunction()

# Has PROGRAM look in the folder of LIBRARY, which it does not link, as it would if it did.
function(assay_load_at_run_time program library)
  get_filename_component(folder ${library} DIRECTORY)
  if(NOT folder MATCHES "^(/usr)?/lib")
    set_property(TARGET ${program} APPEND PROPERTY BUILD_RPATH ${folder})
    set_property(TARGET ${program} APPEND PROPERTY INSTALL_RPATH ${folder})
  endif()
endfunction()

# Lets TARGET and its users include "FOLDER/...", for the top-level folder of the calling file.
function(assay_expose_folder target scope)
  file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  string(REGEX MATCH "^[^/]+" folder ${path})
  set(view ${PROJECT_BINARY_DIR}/include/${folder})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${view}/${folder} SYMBOLIC)
  target_include_directories(${target} ${scope} $<BUILD_INTERFACE:${view}>)
endfunction()

# assay_library(NAME [OBJECT] SOURCES glob... [USES library...] [PRIVATE library...]
#               [HEADERS_ONLY library...])
# Makes assay_NAME, which is assay::NAME both here and once installed. Those who link the
# installed library do not need what is HEADERS_ONLY.
function(assay_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "OBJECT" "" "SOURCES;USES;PRIVATE;HEADERS_ONLY")
  assay_glob(sources ${arg_SOURCES})
  if(arg_OBJECT)
    add_library(assay_${name} OBJECT ${sources})
  else()
    add_library(assay_${name} STATIC ${sources})
  endif()
  add_library(assay::${name} ALIAS assay_${name})
  set_target_properties(assay_${name} PROPERTIES EXPORT_NAME ${name})
  assay_expose_folder(assay_${name} PUBLIC)
  assay_compile_in_batches(assay_${name})
  list(TRANSFORM arg_HEADERS_ONLY REPLACE ".+" "$<BUILD_INTERFACE:\\0>")
  target_link_libraries(assay_${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE} ${arg_HEADERS_ONLY})
  set(where DESTINATION ${CMAKE_INSTALL_LIBDIR}/assay COMPONENT development)
  install(TARGETS assay_${name} EXPORT assay ARCHIVE ${where} OBJECTS ${where})
endfunction()
