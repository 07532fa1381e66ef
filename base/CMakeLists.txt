# Words and plumbing that both a workload and a verdict need.
assay_library(base SOURCES *.cpp USES fmt::fmt Threads::Threads HEADERS_ONLY boost_headers)
target_compile_features(assay_base PUBLIC cxx_std_20)
target_include_directories(assay_base INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/assay>)
