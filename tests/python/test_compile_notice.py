import logging
import threading

import hgclue
from hgclue import _compile_notice, _worker

HITS = {"dim": ([0, 0.5], [0, 0]), "weight": [2, 1]}


def test_notice_slow_compile_is_logged_while_it_runs(monkeypatch, caplog):
    logged = threading.Event()
    call = _worker.call_library

    def delay_reserve(function, *arguments):
        if function is _worker.lib.hgclue_clue_reserve:
            assert logged.wait(120)
            logged.clear()
        call(function, *arguments)

    monkeypatch.setattr(_worker, "call_library", delay_reserve)
    monkeypatch.setattr(logging.getLogger("hgclue"), "filters", [lambda _: logged.set() or True])
    clue = hgclue.Clue(dc=1, kappa=1)
    clue.run(**HITS)
    clue.run(**HITS)
    assert len(caplog.messages) == 1
    clue.run(**HITS, outputs="clusters")
    assert len(caplog.messages) == 2
    assert "compiling the clue OpenCL kernels" in caplog.messages[1]


def test_notice_fast_compile_logs_nothing_and_leaves_no_thread(monkeypatch, caplog):
    monkeypatch.setattr(_compile_notice, "DELAY_SECONDS", 3600)
    hgclue.Clue(dc=1, kappa=1).run(**HITS)
    assert caplog.messages == []
    assert not any(isinstance(thread, threading.Timer) for thread in threading.enumerate())
