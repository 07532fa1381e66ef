# Words and plumbing that both a workload and a verdict need.
assay_library(base SOURCES *.cpp USES fmt::fmt Threads::Threads HEADERS_ONLY boost_headers)
target_compile_features(assay_base PUBLIC cxx_std_20)
target_include_directories(assay_base INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/assay>)

# Results of every back end are read, so the table has the traits of those that are not built too.
assay_glob(traits ${PROJECT_SOURCE_DIR}/fixtures/*/traits.inc)
list(TRANSFORM traits REPLACE ".+" "#include \"\\0\"\n")
string(CONCAT traits ${traits})
file(CONFIGURE OUTPUT backend_traits.inc CONTENT "@traits@" @ONLY)
target_include_directories(assay_base PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
