"""Runs docs/tutorial.md. Its pictures in docs/tutorial are the files that its code writes."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import matplotlib.image
import pytest

import hgclue

DOCS = Path(__file__).resolve().parents[2] / "docs"
PAGE = (DOCS / "tutorial.md").read_text()


def find_blocks(language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", PAGE)


@pytest.fixture(autouse=True)
def copy_samples(tmp_path):
    for name in ("event.csv", "showers.csv"):
        shutil.copy(DOCS / "examples" / name, tmp_path)


def test_tutorial_code_prints_its_text_and_writes_its_pictures(run_python, tmp_path):
    assert run_python("-W", "error::UserWarning", "-c", "\n".join(find_blocks("python"))) == "".join(
        find_blocks("text")
    )
    pictures = re.findall(r"\]\(tutorial/(.*?)\)", PAGE)
    assert sorted(pictures) == sorted(path.name for path in tmp_path.glob("*.png"))
    for name in pictures:
        assert matplotlib.image.imread(tmp_path / name).shape == matplotlib.image.imread(DOCS / "tutorial" / name).shape


def test_tutorial_commands_write_same_tables_as_code(tmp_path):
    (commands,) = find_blocks("sh")
    for command in commands.splitlines():
        subprocess.run([os.environ["HGCLUE_RUN"], *shlex.split(command)[1:]], cwd=tmp_path, check=True, timeout=600)
    assert len(hgclue.read_table(tmp_path / "clusters.csv")["energy"]) == 33
    assert hgclue.read_table(tmp_path / "tracksters.csv")["size"].tolist() == [17, 6, 13, 7, 14, 10]
