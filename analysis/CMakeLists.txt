# Results, their reading and writing, statistics, and every verdict.

assay_library(analysis SOURCES *.cpp */*.cpp USES assay::base
              HEADERS_ONLY nlohmann_json::nlohmann_json boost_headers)

# Where GNU's libiconv is installed, as by conda, its header hides that of the C library.
find_library(ICONV_LIBRARY iconv)
if(ICONV_LIBRARY)
  target_link_libraries(assay_analysis PUBLIC ${ICONV_LIBRARY})
endif()
