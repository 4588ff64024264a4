# shellcheck shell=bash disable=SC2034
# Installation and build functions for the scripts. Concurrent scripts may call them. Downloads go to $cache.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scripts=$root/tools/scripts
cache=${XDG_CACHE_HOME:-$HOME/.cache}/hgclue
reduced_capabilities=inexact,flush,discrete
# With these options a missing package is an error, so that no test is omitted.
test_options=(-Dtools=true -Dtests=true -Dauto_features=enabled)
export PATH=$cache/meson/bin:$cache/gcc/wrappers:$PATH

# shellcheck source=tools/scripts/packages.sh
source "$scripts/packages.sh"

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# Prints the comment at the top of the running script.
exit_with_usage() {
  sed -n '2,/^[^#]/s/^# \?//p' "$0" >&2
  exit 2
}

# run_locked NAME COMMAND...: runs a command or function in a subshell that holds the lock NAME.
run_locked() (
  mkdir -p "$cache"
  exec 9>"$cache/$1.lock"
  flock 9
  "${@:2}"
)

run_apt_get() {
  local sudo=()
  ((EUID == 0)) || sudo=(sudo)
  local apt_get=("${sudo[@]}" env DEBIAN_FRONTEND=noninteractive
    apt-get -qq --no-install-recommends -o DPkg::Lock::Timeout=600 -o Dpkg::Use-Pty=0)
  # One unreachable source is no error. The next command reports any package that is missing.
  run_locked apt "${apt_get[@]}" update >&2 || true
  run_locked apt "${apt_get[@]}" "$@" >/dev/null
}

install_packages() {
  command -v dpkg-query >/dev/null || die "Debian or Ubuntu is required; for other systems, see docs/building.md"
  local package missing=()
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  run_apt_get install "${missing[@]}"
}

# Unpacks a driver's package in $cache/PACKAGE. Installing it would add a device to every OpenCL program on the machine.
unpack_package() {
  local directory=$cache/$1
  [[ ! -e $directory/unpacked ]] || return 0
  echo "Unpacking $1 in $directory" >&2
  rm -rf "$directory"
  mkdir -p "$directory"
  run_apt_get check # updates the package lists
  (cd "$directory" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$1")
  run_apt_get satisfy "$(dpkg -f "$directory"/*.deb Depends)"
  dpkg -x "$directory"/*.deb "$directory"
  rm "$directory"/*.deb
  touch "$directory/unpacked"
}

# install_conda_packages NAME MICROMAMBA_ARGUMENT...: creates the conda-forge environment $cache/NAME.
install_conda_packages() {
  local prefix=$cache/$1
  [[ ! -e $prefix/unpacked ]] || return 0
  command -v micromamba >/dev/null || die "$1 comes from conda-forge, which requires micromamba on PATH"
  echo "Installing $1 in $prefix" >&2
  rm -rf "$prefix"
  micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "${@:2}" >&2
  touch "$prefix/unpacked"
}

# install_python_packages NAME PIP_ARGUMENT...: installs into the virtual environment $cache/NAME.
install_python_packages() {
  local pip=$cache/$1/bin/pip
  install_packages python3 python3-venv
  run_locked "$1" sh -c 'test -e "$1/bin/pip" || /usr/bin/python3 -m venv "$1"' - "$cache/$1"
  run_locked "$1" "$pip" install -q --disable-pip-version-check --no-compile "${@:2}" >&2
}

# Debian's Meson and CMake are too old.
install_meson() { install_python_packages meson 'meson >= 1.13'; }
install_cmake() { install_python_packages meson 'cmake == 4.4.*'; }

# Unless CC is set or cc is GCC 16, provides conda-forge's GCC 16 as cc and c++, on the system's headers and libraries.
install_gcc() {
  local version name prefix=$cache/gcc
  version=$(cc -dumpversion 2>/dev/null) || version=0
  [[ -z ${CC:-} ]] && ((${version%%.*} < 16)) || return 0
  if ! command -v micromamba >/dev/null || [[ $(uname -m) != x86_64 ]]; then
    die "GCC 16 is required. Set CC and CXX to it, or on x86-64 put micromamba on PATH, which this script then uses" \
      "to install it. See docs/building.md."
  fi
  install_conda_packages gcc --no-deps {gcc_impl,gxx_impl,libgcc-devel,libstdcxx-devel}_linux-64=16 \
    {libgcc,libgomp,libsanitizer,libstdcxx}=16 {binutils,ld}_impl_linux-64
  mkdir -p "$prefix/wrappers"
  for name in c++ cc; do
    printf '#!/bin/sh\nexec "%s" --sysroot=/ -Wl,-rpath,"%s" "$@"\n' \
      "$prefix/bin/x86_64-conda-linux-gnu-$name" "$prefix/lib" | install /dev/stdin "$prefix/wrappers/$name"
  done
}

# configure_project DIRECTORY [MESON_OPTION...]
configure_project() {
  local log
  run_locked gcc install_gcc
  hash -r
  install_meson
  log=$(meson setup --reconfigure "$1" "$root" "${@:2}" 2>&1) || die "$log"
}

build_project() {
  configure_project "$@"
  ninja -C "$1" >&2
}

build_tests() {
  install_packages "${test_packages[@]}"
  build_project "$@" "${test_options[@]}"
}
