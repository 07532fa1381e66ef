#!/usr/bin/env bash
# Builds the tarball and the wheel, and tries them as their users would. Arguments go to CMake.
set -euo pipefail
# shellcheck source=scripts/lib/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/lib/setup.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
ASSAY_DIST_DIR=$scratch "$root/scripts/package" "$@" >/dev/null
tarball=$(echo "$scratch"/*.tar.gz)
wheel=$(echo "$scratch"/*.whl)
tools=$package_dir/toolchain/build
mkdir -p "$scratch"/root/{"an app",lib64,proc/self}
tar -C "$scratch/root/an app" --strip-components=1 -xzf "$tarball"
bin="$scratch/root/an app/bin"

# expect TEXT COMMAND...: it succeeds, and prints the text.
expect() {
  local output
  output=$("${@:2}" 2>&1) && [[ $output == *"$1"* ]] && return
  printf '%s\n' "$output" "expected \"$1\" of: ${*:2}" >&2
  return 1
}

say "the tarball has at most 15 MB, and no library of NVIDIA's"
(($(stat -c %s "$tarball") <= 15000000))
libraries=$(find "$bin/../lib" -type f -printf '%f\n' | sed 's/\.so.*//' | LC_ALL=C sort | xargs)
[[ $libraries == "libOpenCL libbenchmark libfmt libgcc_s libstdc++" ]]

say "it starts in a root that has nothing but glibc 2.28"
glibc=$("$tools/bin/g++" -print-sysroot)/lib64
cp -L "$glibc"/{ld-linux-*.so.[0-9],lib{c,m,dl,rt,pthread}.so.[0-9]} "$scratch/root/lib64"
ln -s lib64 "$scratch/root/lib"
in_root=(chroot --userspec=65534:65534 "$scratch/root")
((EUID == 0)) || in_root=(unshare --map-root-user --root="$scratch/root")
expect "version 2.28" "${in_root[@]}" /lib64/libc.so.6
ln -s "/an app/bin/assay" "$scratch/root/proc/self/exe" # all that the dynamic loader wants of /proc
expect gemm/cublas "${in_root[@]}" "/an app/bin/assay" --list-workloads
expect backends "${in_root[@]}" "/an app/bin/assay-compare" --help

say "it runs the suite on this host's OpenCL"
expect " 0 failed" "$bin/assay" --device=opencl --size=tiny --check-only --benchmark_out="$scratch/run.json"

say "it takes the NVRTC of CUDA 12 or 13, as the driver allows"
mock() {
  mkdir -p "$(dirname "$2")"
  "$tools/bin/g++" -std=c++20 -shared -fPIC -I"$(echo "$tools"/targets/*/include)" "$root/tests/faulty_driver/$1.cpp" -o "$2"
}
mock cuda "$scratch/driver/libcuda.so.1"
mock nvrtc "$scratch/site/nvidia/cu13/lib/libnvrtc.so.13"
card=(env MOCK_CAPABILITY=500 LD_LIBRARY_PATH="$scratch/driver")
expect cuda:0 "${card[@]}" MOCK_CUDA=13000 PYTHONPATH="$scratch/site" "$bin/assay" --list-devices
expect "too new for a driver that supports 12.4" \
  "${card[@]}" MOCK_CUDA=12040 PYTHONPATH="$scratch/site" "$bin/assay" --list-devices

say "the wheel's programs find the wheels beside them"
python3 -m venv --without-pip "$scratch/venv"
"$python" -m pip --python "$scratch/venv/bin/python" install --quiet --no-index "$wheel"
mock nvrtc "$(echo "$scratch"/venv/lib/python3*/site-packages)/nvidia/cuda_nvrtc/lib/libnvrtc.so.12"
expect cuda:0 "${card[@]}" MOCK_CUDA=12040 "$scratch/venv/bin/assay" --list-devices
expect stream/triad "$scratch/venv/bin/assay-compare" export --to=csv "$scratch/run.json"
