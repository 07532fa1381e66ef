# The project's libraries. Each sees the headers of its own folder and of what it links, so an
# include that goes the wrong way does not compile.

# The files that match, relative to the calling folder. A new one needs no line in a CMake file.
macro(assay_glob variable)
  file(GLOB ${variable} CONFIGURE_DEPENDS ${ARGN})
endmacro()

# Compiles TARGET's sources as one file, so no two of them may share a file-local name. Headers and
# templates are most of a build, and optimising is most of the rest: LEVEL is -O2 only for code that
# is timed, or that loops over every element, byte or field.
function(assay_compile_as_one target level)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${ASSAY_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${target} PRIVATE
                         $<$<AND:$<COMPILE_LANGUAGE:CXX>,$<NOT:$<CONFIG:Debug>>>:${level}>)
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

# assay_library(NAME [OBJECT] [OPTIMISED] SOURCES glob... [USES library...] [PRIVATE library...]
#               [HEADERS_ONLY library...])
# Makes assay_NAME, which is assay::NAME both here and once installed. Those who link the
# installed library do not need what is HEADERS_ONLY.
function(assay_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "OBJECT;OPTIMISED" "" "SOURCES;USES;PRIVATE;HEADERS_ONLY")
  assay_glob(sources ${arg_SOURCES})
  if(arg_OBJECT)
    add_library(assay_${name} OBJECT ${sources})
  else()
    add_library(assay_${name} STATIC ${sources})
  endif()
  add_library(assay::${name} ALIAS assay_${name})
  set_target_properties(assay_${name} PROPERTIES EXPORT_NAME ${name})
  assay_expose_folder(assay_${name} PUBLIC)
  assay_compile_as_one(assay_${name} $<IF:$<BOOL:${arg_OPTIMISED}>,-O2,-O0>)
  list(TRANSFORM arg_HEADERS_ONLY REPLACE ".+" "$<BUILD_INTERFACE:\\0>")
  target_link_libraries(assay_${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE} ${arg_HEADERS_ONLY})
  install(TARGETS assay_${name} EXPORT assay ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/assay
          OBJECTS DESTINATION ${CMAKE_INSTALL_LIBDIR}/assay)
endfunction()

# assay_optimise_part(NAME glob...)
# Compiles these sources of the library assay_NAME apart from the rest, and optimised.
function(assay_optimise_part name)
  set(whole assay_${name})
  set(part ${whole}_optimised)
  assay_glob(optimised ${ARGN})
  add_library(${part} OBJECT ${optimised})
  assay_compile_as_one(${part} -O2)
  assay_expose_folder(${part} PRIVATE)
  get_target_property(libraries ${whole} LINK_LIBRARIES)
  target_link_libraries(${part} PRIVATE ${libraries})
  get_target_property(sources ${whole} SOURCES)
  list(REMOVE_ITEM sources ${optimised})
  set_property(TARGET ${whole} PROPERTY SOURCES ${sources} $<TARGET_OBJECTS:${part}>)
endfunction()
