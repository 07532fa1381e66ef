# The workloads that need ranks. They reuse those of benchmarks/common, which the program links.
assay_glob(sources *.cpp)
add_library(assay_mpi_workloads STATIC ${sources})
target_link_libraries(assay_mpi_workloads PUBLIC assay_mpi)
