assay_glob(kernel_files *.cl *.h)
set(script ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake)
add_custom_command(
  OUTPUT kernel_files.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} -DOUTPUT=kernel_files.cpp -P ${script}
  DEPENDS ${kernel_files} ${script}
  COMMENT "Embedding the kernels"
  VERBATIM)
add_library(assay_kernels STATIC kernel_files.cpp)
