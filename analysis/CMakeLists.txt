# Results, their reading and writing, statistics, and every verdict.

assay_library(analysis SOURCES *.cpp */*.cpp USES assay::base
              HEADERS_ONLY nlohmann_json::nlohmann_json boost_headers)

