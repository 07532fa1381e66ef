#!/usr/bin/env bash
# Sourced by the scripts and .ci/run: installs what is missing, and builds.
# Everything here prints to standard error, so that standard output is the program's alone.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build_dir=${ASSAY_BUILD_DIR:-$root/build}
package_dir=$root/build-package
python=$package_dir/python/bin/python

say() { echo "assay: $*" >&2; }

has_command() { command -v "$1" >/dev/null; }

# The compiler is asked, so that headers from conda, a module or /usr/local count too.
has_header() {
  # shellcheck disable=SC2086  # the flags are a list of words
  printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" |
    "${CXX:-c++}" ${CXXFLAGS:-} -E -x c++ - >/dev/null 2>&1
}

has_nvidia_opencl() { PATH=$PATH:/sbin ldconfig -p 2>/dev/null | grep 'libnvidia-opencl\.so\.1' >/dev/null; }

has_opencl_driver() {
  [[ -n ${OCL_ICD_FILENAMES:-}${OCL_ICD_VENDORS:-} ]] || has_nvidia_opencl ||
    compgen -G "/etc/OpenCL/vendors/*.icd" >/dev/null ||
    compgen -G "${CONDA_PREFIX:-/nonexistent}/etc/OpenCL/vendors/*.icd" >/dev/null
}

# Whether what a Debian package provides is here, however it came.
provides() {
  case $1 in
    g++) has_command "${CXX:-c++}" ;;
    ninja-build) has_command ninja || has_command make ;;
    libbenchmark-dev) has_header benchmark/benchmark.h ;;
    libfmt-dev) has_header fmt/format.h ;;
    libcli11-dev) has_header CLI/CLI.hpp ;;
    nlohmann-json3-dev) has_header nlohmann/json.hpp ;;
    libboost-dev) has_header boost/math/distributions/students_t.hpp ;;
    opencl-clhpp-headers) has_header CL/opencl.hpp ;;
    ocl-icd-opencl-dev) has_header CL/cl.h && [[ $("${CXX:-c++}" -print-file-name=libOpenCL.so) == /* || -n ${CONDA_PREFIX:-} ]] ;;
    pocl-opencl-icd) has_opencl_driver ;;
    libclblast-dev) has_header clblast_c.h ;;
    libgtest-dev) has_header gtest/gtest.h ;;
    libgmock-dev) has_header gmock/gmock.h ;;
    libopenmpi-dev) has_command mpicxx && [[ -n $(mpicxx -show 2>/dev/null) ]] && echo '#include <mpi.h>' | mpicc -E -x c - >/dev/null 2>&1 ;;
    iproute2) PATH=$PATH:/usr/sbin has_command tc ;;
    python3-venv) python3 -c 'import ensurepip' 2>/dev/null ;;
    openmpi-bin) has_command mpirun ;;
    slurmd | slurmctld) PATH=$PATH:/usr/sbin has_command "$1" ;;
    slurm-client) has_command srun ;;
    prometheus) has_command promtool ;;
    *) has_command "$1" ;;
  esac
}

# shellcheck disable=SC2034  # used by the scripts that source this one
{
  needed_to_run=(g++ cmake ninja-build libbenchmark-dev libfmt-dev libcli11-dev nlohmann-json3-dev
    libboost-dev opencl-clhpp-headers ocl-icd-opencl-dev pocl-opencl-icd)
  needed_to_test=("${needed_to_run[@]}" libgtest-dev libgmock-dev libopenmpi-dev openmpi-bin)
  rattler=py-rattler==0.30.0 # installs from conda-forge where there is no conda
}

# install_missing REQUIRED... [-- OPTIONAL...]
# Optional packages come along when a required one is missing, and never cause a call on their own.
install_missing() {
  local missing=() extra=() optional=false package
  for package in "$@"; do
    if [[ $package == -- ]]; then
      optional=true
    elif provides "$package"; then
      continue
    elif $optional; then
      extra+=("$package")
    else
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0

  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  if ! has_command apt-get || { ((EUID != 0)) && ! has_command sudo; }; then
    say "missing, by their Debian names: ${missing[*]}"
    say "they cannot be installed from here; ask an administrator, or use environment.yml"
    return 2
  fi
  say "installing ${missing[*]} ${extra[*]}"
  "${apt[@]}" update >&2 || say "the package lists could not be updated; trying the old ones"
  if ! "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2; then
    say "could not install ${missing[*]}"
    return 2
  fi
  if ((${#extra[@]} > 0)) && ! "${apt[@]}" install -y --no-install-recommends "${extra[@]}" >&2; then
    say "going on without ${extra[*]}"
  fi
}

# install_from_pypi PACKAGE...: into the environment of $python.
install_from_pypi() {
  install_missing python3-venv
  [[ -x ${python%/*}/pip ]] || python3 -m venv --clear "$package_dir/python"
  "$python" -m pip install --quiet --disable-pip-version-check "$@" >&2
}

# assay finds NVIDIA's OpenCL driver without the file that registers it, but a reproducer does not.
register_nvidia_opencl() {
  [[ -z ${OCL_ICD_FILENAMES:-}${OCL_ICD_VENDORS:-} ]] || return 0
  if has_nvidia_opencl && ! grep -qs nvidia /etc/OpenCL/vendors/*.icd; then
    say "NVIDIA's OpenCL driver is not registered; setting OCL_ICD_FILENAMES for this run"
    export OCL_ICD_FILENAMES=libnvidia-opencl.so.1
  fi
}

# build [CMAKE_OPTION...]; ASSAY_CMAKE_OPTIONS adds the user's own.
build() {
  local options
  read -ra options <<<"${ASSAY_CMAKE_OPTIONS:-}"
  if [[ ! -f $build_dir/CMakeCache.txt ]] && has_command ninja; then options+=(-G Ninja); fi
  cmake -S "$root" -B "$build_dir" "$@" "${options[@]}" | { grep '^-- assay:' || true; } >&2
  cmake --build "$build_dir" --parallel "$(nproc)" >&2
}
