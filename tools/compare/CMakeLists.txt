# Joins the report's HTML, CSS and scripts into one string literal.
function(embed_page)
  set(scripts report/elements.js report/scales.js report/labels.js report/charts.js report/matrix.js
              report/trends.js report/page.js)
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

assay_glob(sources *.cpp report/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(assay_compare STATIC ${sources})
assay_expose_folder(assay_compare PUBLIC)
target_include_directories(assay_compare PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(assay_compare PRIVATE ASSAY_VERSION="${PROJECT_VERSION}")
target_link_libraries(assay_compare PUBLIC assay::analysis nlohmann_json::nlohmann_json
                                    PRIVATE CLI11::CLI11)
assay_compile_in_batches(assay_compare)

add_executable(assay-compare main.cpp)
target_link_libraries(assay-compare PRIVATE assay_compare)
install(TARGETS assay-compare)
