# `cpack` in the build folder makes a .deb of what `cmake --install` installs.
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY deploy docs examples kernels results TYPE DOC USE_SOURCE_PERMISSIONS)

set(programs assay assay-compare)
if(ASSAY_WITH_MPI)
  list(APPEND programs assay-mpi)
endif()
foreach(program IN LISTS programs)
  install(FILES scripts/lib/completion.bash RENAME ${program}
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endforeach()
find_program(HELP2MAN help2man)
if(HELP2MAN)
  list(TRANSFORM programs REPLACE ".+" "\"$<TARGET_FILE:\\0>\"")
  list(JOIN programs " " programs)
  install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND \"${PROJECT_SOURCE_DIR}/scripts/lib/manual-pages.sh\"
                                \"${PROJECT_BINARY_DIR}/man1\" ${PROJECT_VERSION} ${programs})")
  install(DIRECTORY ${PROJECT_BINARY_DIR}/man1 TYPE MAN)
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME development)
# The headers that the manual names, what they include, and the package that builds a program.
set(headers fixtures/workload.hpp fixtures/mpi/channel.hpp fixtures/opencl/device.hpp
            fixtures/cuda/device.hpp fixtures/device/kernel_file.hpp) # embedded kernels need the last
set(installed "")
while(headers)
  list(POP_FRONT headers header)
  if(NOT header IN_LIST installed)
    list(APPEND installed ${header})
    get_filename_component(folder ${header} DIRECTORY)
    install(FILES ${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/assay/${folder})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
    file(STRINGS ${header} includes REGEX "^#include \"")
    list(TRANSFORM includes REPLACE "^#include \"(.*)\".*" "\\1")
    list(APPEND headers ${includes})
  endif()
endwhile()
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/assay)
install(EXPORT assay NAMESPACE assay:: FILE assay-targets.cmake DESTINATION ${package})
configure_file(cmake/assay-config.cmake.in package/assay-config.cmake @ONLY)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(package/assay-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/assay-config.cmake
              ${PROJECT_BINARY_DIR}/package/assay-config-version.cmake
              cmake/AssayProgram.cmake cmake/EmbedKernels.cmake
        DESTINATION ${package})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The assay maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd, libclblast1")
# For building a program of one's own.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++, libbenchmark-dev, libfmt-dev, ocl-icd-opencl-dev")
include(CPack)
