"""The working tree as a user receives it: a git repository, its `meson dist` archive, and the installed files."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def run_command():
    def run_command(program, *arguments, **options):
        program = os.environ.get({"cc": "CC", "c++": "CXX"}.get(program, ""), program)
        command = [program, *arguments]
        process = subprocess.run(command, capture_output=True, text=True, check=False, **options)
        assert process.returncode == 0, process.stdout + process.stderr
        return process.stdout

    return run_command


@pytest.fixture(scope="session")
def repository(run_command, tmp_path_factory):
    """Includes uncommitted changes, which `meson dist` would omit."""
    directory = tmp_path_factory.mktemp("repository")
    git = ["git", "-C", directory, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    run_command(*git, "init", "--initial-branch=main")
    run_command(*git, f"--work-tree={ROOT}", "add", "--all")
    run_command(*git, "commit", "--no-gpg-sign", "--no-verify", "--message=snapshot")
    run_command(*git, "reset", "--hard")
    return directory


@pytest.fixture(scope="session")
def install(run_command, repository, tmp_path_factory):
    directory = tmp_path_factory.mktemp("dist")
    run_command("meson", "setup", directory, repository, "-Dtools=false", "-Dtests=false")
    run_command("meson", "dist", "-C", directory, "--no-tests")
    (archive,) = directory.glob("meson-dist/*.tar.xz")

    def install(*options):
        """Removes the source and build trees, so that a test can use only the installed files."""
        source, prefix = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("prefix")
        run_command("tar", "-xf", archive, "--strip-components=1", cwd=source)
        options += (f"--prefix={prefix}", "--libdir=lib", "--buildtype=plain", "-Dtests=false")
        run_command("meson", "setup", "build", *options, cwd=source)
        run_command("meson", "install", "-C", "build", cwd=source)
        shutil.rmtree(source)
        return prefix

    return install


@pytest.fixture(scope="session")
def shared_prefix(install):
    return install()


@pytest.fixture(scope="session")
def static_prefix(install):
    return install("--default-library=static", "-Dtools=false")


@pytest.fixture
def examples(repository, tmp_path):
    return Path(shutil.copytree(repository / "docs/examples", tmp_path / "examples"))
