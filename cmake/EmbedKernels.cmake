# Script: writes OUTPUT, a C++ file that holds every kernel file of FOLDER.
file(GLOB names RELATIVE ${FOLDER} ${FOLDER}/*.cl ${FOLDER}/*.h)
set(entries "")
foreach(name IN LISTS names)
  file(READ ${FOLDER}/${name} text)
  string(APPEND entries "      {\"${name}\", R\"kernel(${text})kernel\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"fixtures/kernel_source.hpp\"

std::span<const assay::KernelFile> assay::kernel_files() {
  static constexpr KernelFile files[] = {
${entries}  };
  return files;
}
")
