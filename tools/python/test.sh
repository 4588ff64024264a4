#!/usr/bin/env bash
# Usage: test.sh [PYTEST_OPTION...]
# Builds the wheel, installs it in a virtual environment in build/python, and tests it. $PYTHON selects the interpreter.
# shellcheck source=tools/scripts/common.sh
source "$(dirname "$0")/../scripts/common.sh"
cd "$root"

install_packages "${test_packages[@]}"
install_python_packages uv uv
uv=$cache/uv/bin/uv
directory=$root/build/python
export VIRTUAL_ENV=$directory/venv
export PATH=$VIRTUAL_ENV/bin:$PATH
"$uv" venv -q --allow-existing --python "${PYTHON:-/usr/bin/python3}" "$VIRTUAL_ENV"
"$uv" pip install -q --requirements pyproject.toml --group test

# The copy has only the files that a clone would have.
rm -rf "$directory/source"
mkdir "$directory/source"
git ls-files -z --cached --others --exclude-standard | tar -c --null --ignore-failed-read -T - | tar -xC "$directory/source"
log=$("$uv" build --wheel --clear --no-build-isolation -Cbuild-dir="$directory/meson" -Csetup-args=-Dhdf5=enabled \
  -o "$directory/wheel" "$directory/source" 2>&1) || die "$log"
"$uv" pip install -q --reinstall-package hgclue "$directory"/wheel/*.whl

# The tests compare the package with the command.
meson configure "$directory/meson" -Dtools=true -Dauto_features=disabled >/dev/null
ninja --quiet -C "$directory/meson" tools/run/hgclue-run >/dev/null
export HGCLUE_RUN=$directory/meson/tools/run/hgclue-run

pytest -q tests/python "$@"
HGCLUE_ASSUME=discrete pytest -q tests/python/test_async.py
