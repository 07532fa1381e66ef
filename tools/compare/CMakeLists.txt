find_package(Threads REQUIRED)
find_path(BOOST_MATH_INCLUDE_DIR boost/math/distributions/students_t.hpp REQUIRED)

# Joins the report's HTML, CSS and scripts into one string literal.
function(embed_page)
  set(scripts report/elements.js report/scales.js report/charts.js report/page.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
               report/page.html report/page.css ${scripts})
  foreach(script IN LISTS scripts)
    file(READ ${script} text)
    string(APPEND PAGE_JS "${text}\n")
  endforeach()
  file(READ report/page.css PAGE_CSS)
  file(READ report/page.html page)
  file(CONFIGURE OUTPUT page_template.inc CONTENT "R\"page(${page})page\"" @ONLY)
endfunction()
embed_page()

add_library(assay_compare STATIC
  ab.cpp
  anonymise.cpp
  backends.cpp
  commands.cpp
  diff.cpp
  diff_document.cpp
  document.cpp
  export.cpp
  files.cpp
  flag_values.cpp
  fleet.cpp
  fleet_document.cpp
  fleet_members.cpp
  json_text.cpp
  parse_results.cpp
  portability.cpp
  report/measurements.cpp
  report/page.cpp
  report/sweeps.cpp
  report/verdicts.cpp
  results.cpp
  statistics.cpp
  text.cpp)
target_include_directories(assay_compare PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(assay_compare SYSTEM PRIVATE ${BOOST_MATH_INCLUDE_DIR})
target_link_libraries(assay_compare PUBLIC fmt::fmt nlohmann_json::nlohmann_json
                                    PRIVATE Threads::Threads)

add_executable(assay-compare main.cpp)
target_compile_definitions(assay-compare PRIVATE ASSAY_VERSION="${PROJECT_VERSION}")
target_link_libraries(assay-compare PRIVATE assay_compare CLI11::CLI11)
install(TARGETS assay-compare)

if(ASSAY_TESTS)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/compare ${PROJECT_BINARY_DIR}/tests/compare)
endif()
