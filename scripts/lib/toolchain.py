"""Installs, from conda-forge, what scripts/package builds with: toolchain.py FOLDER.

FOLDER/build has the tools and libraries, FOLDER/host the OpenCL loader, and FOLDER/licences the
licence of all that goes into the programs. ASSAY_CONDA_CHANNEL may name a mirror.
"""

import asyncio
import os
import shutil
import sys
from pathlib import Path

import rattler

SPECS = [
    "gxx=14",
    f"sysroot_{rattler.Subdir.current()}=2.28",
    "binutils",
    "cmake",
    "ninja",
    "patchelf",
    "benchmark=1.9.5",
    "fmt",
    "cli11",
    "nlohmann_json",
    "libboost-headers",
    "ocl-icd",
    "clhpp",
    "clblast",
    # The last runtime that starts on the drivers of CUDA 12 as well as on those of CUDA 13.
    "cuda-version=12.9",
    "cuda-nvcc-impl",
    "cuda-nvrtc-dev",
    "libcublas-dev",
    "libcufft-dev",
    "libcusparse-dev",
    "cccl=3.0",
]
# The programs load all but the last at run time, and cccl replaces the toolkit's older CUB.
LEFT_OUT = (
    "cuda-nvrtc",
    "libcublas",
    "libcufft",
    "libcusparse",
    "libnvjitlink",
    f"cuda-cccl_{rattler.Subdir.current()}",
)
SHIPPED = (
    "benchmark",
    "cccl",
    "clhpp",
    "cli11",
    "cuda-cudart-static",
    "fmt",
    "libboost-headers",
    "libgcc",
    "libstdcxx",
    "nlohmann_json",
    "ocl-icd",
)


async def install(folder: Path) -> None:
    channel = os.environ.get("ASSAY_CONDA_CHANNEL", "conda-forge")
    # Asking for this glibc keeps out every library that needs a later one.
    glibc = rattler.VirtualPackageOverrides(libc=rattler.Override.string("2.28"))
    virtual = rattler.VirtualPackage.detect(glibc)
    records = await rattler.solve([channel], SPECS, virtual_packages=virtual)
    wanted = [one for one in records if one.name.normalized not in LEFT_OUT]
    await rattler.install(wanted, folder / "build", show_progress=False)
    # The loader looks for drivers under the prefix that it was installed for.
    loader = [one for one in records if one.name.normalized == "ocl-icd"]
    await rattler.install(
        loader, folder / "host", alternative_target_prefix="/", show_progress=False
    )


def copy_licences(folder: Path) -> None:
    (folder / "licences").mkdir()
    for path in (folder / "build/conda-meta").glob("*.json"):
        record = rattler.PrefixRecord.from_path(path)
        name, files = record.name.normalized, Path(str(record.extracted_package_dir))
        if name in SHIPPED:
            # GCC's libraries come with only their exception to the GPL, and binutils has its text.
            part = "share/licenses" if name in ("libgcc", "libstdcxx") else "info/licenses"
            shutil.copytree(files / part, folder / "licences" / f"{name}-{record.version}")
        elif name.startswith("binutils_impl"):
            shutil.copy(files / "info/licenses/COPYING3", folder / "licences/GPL-3.0")


if __name__ == "__main__":
    asyncio.run(install(Path(sys.argv[1])))
    copy_licences(Path(sys.argv[1]))
