"""Threads, forks, signals, memory limits, and a machine without a driver."""

from concurrent.futures import ThreadPoolExecutor

from samples import assert_same, make_hits

import hgclue


def test_run_concurrent_threads_match_serial():
    events = [make_hits(count, seed=count) for count in (10, 9000, 300, 20_000, 9100, 0)] * 8
    alone = hgclue.Clue(dc=1.25, kappa=9)
    expected = [alone.run(**hits) for hits in events]
    shared = hgclue.Clue(dc=1.25, kappa=9)
    with ThreadPoolExecutor(8) as threads:
        list(
            threads.map(
                lambda hits, expected_result: assert_same(shared.run(**hits), expected_result), events, expected
            )
        )


def test_run_concurrent_first_calls_succeed(run_python):
    script = """
from concurrent.futures import ThreadPoolExecutor
import hgclue
clue = hgclue.Clue(dc=1, kappa=1)
print(sum(ThreadPoolExecutor(8).map(lambda _: clue.run(dim=([0], [0]), weight=[2]).summary["clusters"], range(8))))
"""
    assert run_python("-c", script) == "8\n"


def test_run_blocked_call_releases_gil(run_python):
    # The call cannot end until another Python thread completes the user event.
    script = """
import faulthandler, threading
import hgclue, pyopencl as cl
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
clue = hgclue.Clue(dc=1, kappa=1, device=queue)
clue.run(dim=([0], [0]), weight=[2])
user_event = cl.UserEvent(queue.context)
cl.enqueue_barrier(queue, wait_for=[user_event])
faulthandler.dump_traceback_later(60, exit=True)
threading.Timer(0.3, user_event.set_status, [cl.command_execution_status.COMPLETE]).start()
print(clue.run(dim=([0], [0]), weight=[2]).cluster_index, user_event.command_execution_status)
"""
    assert run_python("-c", script) == "[0] 0\n"


FORK = """
import gc, os, signal, sys
import hgclue
def run_in_child(*calls):
    if os.fork():
        assert os.wait()[1] == 0
        return
    signal.alarm(120)
    for call in calls:
        try:
            print(call())
        except hgclue.ForkError as error:
            print("fork" in str(error))
    sys.exit()
"""


def test_fork_after_first_call_raises_in_child(run_python):
    script = """
clue = hgclue.Clue(dc=1, kappa=1)
def count(worker=clue):
    return worker.run(dim=([0], [0]), weight=[2]).summary["clusters"]
run_in_child(count)
count()
run_in_child(count, count, lambda: count(hgclue.Clue(dc=2, kappa=1)), hgclue.devices)
print(count())
"""
    assert run_python("-c", FORK + script).split() == ["1", "True", "True", "True", "True", "1"]


def test_enqueue_and_wait_after_fork_raise(run_python):
    script = """
import pyopencl as cl, pyopencl.array, numpy as np
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
ones = cl.array.to_device(queue, np.ones(3, np.float32))
clue = hgclue.Clue(dc=1, kappa=1, device=queue)
pending = clue.enqueue(dim=(ones, ones), weight=ones)
pending.wait()
sys.exit = lambda: (sys.stdout.flush(), os._exit(0))
run_in_child(pending.wait, lambda: clue.enqueue(dim=(ones, ones), weight=ones))
"""
    assert run_python("-c", FORK + script).split() == ["True", "True"]


def test_run_without_driver_says_what_to_install(run_python, tmp_path):
    script = """
import hgclue
try:
    hgclue.Clue(dc=1, kappa=1).run(dim=([0], [0]), weight=[2])
except hgclue.Error as error:
    print(error)
"""
    assert "install" in run_python("-c", script, OCL_ICD_VENDORS=str(tmp_path), OCL_ICD_FILENAMES="").lower()


def test_run_keeps_signal_handlers_and_keyboard_interrupt(run_python):
    script = """
import signal
received = []
signal.signal(signal.SIGINT, signal.default_int_handler)
for number in signal.SIGUSR1, signal.SIGXCPU, signal.SIGTERM:
    signal.signal(number, lambda number, _: received.append(signal.Signals(number).name))
def read_dispositions():
    return [line for line in open("/proc/self/status") if line.startswith(("SigIgn", "SigCgt", "SigBlk"))]
import hgclue, threading
threading.Thread().start()  # the C library installs a handler of its own with the first thread
before = read_dispositions()
hgclue.clusterer(1, 1).fit({"x": [0], "y": [0]}).to_csv(".", "result")
hgclue.read_table("result.csv")
assert read_dispositions() == before
for number in signal.SIGUSR1, signal.SIGXCPU, signal.SIGTERM, signal.SIGINT:
    try:
        signal.raise_signal(number)
    except KeyboardInterrupt:
        received.append("KeyboardInterrupt")
print(*received)
"""
    assert run_python("-c", script) == "SIGUSR1 SIGXCPU SIGTERM KeyboardInterrupt\n"


def test_run_under_memory_limit_raises_and_recovers(run_python):
    script = """
import os, resource
import hgclue, numpy as np
clue = hgclue.Clue(dc=1, kappa=1)
clue.run(dim=([0], [0]))
x, labels = np.arange(6e6, dtype=np.float32), np.empty(6_000_000, np.int32)
used_bytes = int(open("/proc/self/statm").read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
resource.setrlimit(resource.RLIMIT_AS, (used_bytes + (320 << 20), resource.getrlimit(resource.RLIMIT_AS)[1]))
try:
    clue.run(dim=(x, x), out={"cluster_index": labels})
except MemoryError as error:
    print(type(error).__name__, clue.run(dim=([0], [0])).summary)
"""
    assert run_python("-c", script) == "OutOfMemoryError {'clusters': 1}\n"
