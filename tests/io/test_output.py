import os
import resource
import signal
import stat
import subprocess
from pathlib import Path

import pytest

TABLE = b"x,y\n1,2\n"
ROWS = b"1,2\n" * (1 << 20)


@pytest.fixture(params=["COPY_TABLE", "COPY_TABLE_NO_TMPFILE"])
def copy(copy, request):
    copy.program = os.environ[request.param]
    copy.has_unnamed_files = request.param == "COPY_TABLE"
    return copy


def read_files():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.name != "input"}


@pytest.mark.parametrize("name", ["out.csv", "out.csv.gz", "out.npz", "out.npy"])
def test_output_after_failure_is_unchanged(copy, name):
    Path(name).write_bytes(b"old")
    assert "line 100002" in copy.get_error(b"x,y\n" + ROWS[:400_000] + b"1,z\n", name, "y=int32", 30_000)
    for chunk in (1000, 1 << 40):
        message = copy.get_error(
            TABLE + ROWS[:400_000],
            name,
            chunk=chunk,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, [99] * 2),
        )
        assert message == f"{name}: cannot write: File too large"
    assert read_files() == {name: b"old"}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
@pytest.mark.parametrize("name", ["out.csv", "out.npz"])
def test_output_after_signal_is_unchanged(copy, name, number):
    Path(name).write_bytes(b"old")
    command = copy.make_command(["-"], name, "x=int32", 1000)
    with subprocess.Popen(command, stdin=subprocess.PIPE, preexec_fn=reset_signals) as process:
        process.stdin.write(TABLE + ROWS)  # returns once most of it has been read
        process.stdin.flush()
        assert len(read_files()) == (1 if copy.has_unnamed_files else 2)
        process.send_signal(number)
        assert process.wait() == -number
    assert read_files()[name] == b"old"
    assert len(read_files()) == (2 if number == signal.SIGKILL and not copy.has_unnamed_files else 1)


def reset_signals():
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


def test_output_replaced_keeps_permissions(copy):
    copy(TABLE, "new.csv", umask=0o027)
    assert stat.S_IMODE(os.stat("new.csv").st_mode) == 0o640
    copy(TABLE, "new.csv", umask=0)
    assert stat.S_IMODE(os.stat("new.csv").st_mode) == 0o640
    assert read_files() == {"new.csv": TABLE}


def test_output_symlink_is_followed(copy):
    Path("directory").mkdir()
    Path("directory/link.csv").symlink_to("real")
    Path("out.csv").symlink_to("directory/link.csv")
    for table in (TABLE, TABLE + b"3,4\n"):
        copy(table, "out.csv")
        assert Path("out.csv").is_symlink() and Path("directory/real").read_bytes() == table


def test_output_descriptor_keeps_offset(copy):
    Path("log").write_bytes(b"before\n")
    with open("log", "ab") as log:
        copy(TABLE, "/dev/stdout", stdout=log)
        copy(TABLE, f"/dev/fd/{log.fileno()}", pass_fds=[log.fileno()])
    assert read_files() == {"log": b"before\n" + TABLE * 2}
    assert copy(TABLE, "/dev/stdout") == TABLE.decode()


def test_output_pipe_is_written_directly(copy):
    os.mkfifo("pipe.npz")
    reader = os.open("pipe.npz", os.O_RDONLY | os.O_NONBLOCK)
    copy(TABLE, "pipe.npz")
    content = os.read(reader, 1 << 16)
    os.close(reader)
    assert Path("pipe.npz").is_fifo() and copy(content) == TABLE.decode()


def test_output_invalid_name_is_rejected(copy):
    Path("directory").mkdir()
    Path("loop.csv").symlink_to("loop.csv")
    assert copy.get_error(TABLE, "absent/out.csv") == "absent/out.csv: cannot write: No such file or directory"
    assert copy.get_error(TABLE, "directory") == "directory: cannot write: Is a directory"
    assert "symbolic links" in copy.get_error(TABLE, "loop.csv")
    assert "a result's name ends in" in copy.get_error(TABLE, "out.xlsx")
    assert sorted(os.listdir()) == ["directory", "input", "loop.csv"]
