# shellcheck shell=bash disable=SC2034
# The Debian and Ubuntu packages that the scripts install.

build_packages=(
  gcc g++ libc6-dev ninja-build pkg-config python3 python3-venv
  libxxhash-dev ocl-icd-opencl-dev pocl-opencl-icd
  libdragonbox-dev libfast-float-dev liblzf-dev libzip-dev
  fonts-dejavu-core libcairo2-dev libhdf5-dev libjansson-dev libpopt-dev zlib1g-dev scdoc
)

test_packages=(
  "${build_packages[@]}"
  abigail-tools git libcmocka-dev xz-utils
  python3-h5py python3-numpy python3-pandas python3-pytest python3-tables
)
