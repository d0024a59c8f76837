import sys
import threading

import numpy as np
import pytest

from hra.network import pgmpy_process, pgmpy_worker
from hra.network.pgmpy_process import ask_pgmpy, start_pgmpy
from networks.stopping import Stopped, stopped_by


@pytest.fixture
def peer(monkeypatch):
    """Another test may have loaded pgmpy here, and then no process would be started."""
    monkeypatch.delitem(sys.modules, "pgmpy.inference", raising=False)
    monkeypatch.setattr(pgmpy_process, "_peer", peer := pgmpy_process._Peer())
    monkeypatch.setattr(pgmpy_process, "_answers", {})
    monkeypatch.setattr(pgmpy_worker, "answer", lambda _: '["asked here"]')
    yield peer
    peer.end()


def ill_given_sign(prior):
    tables = {
        "ill": ([], np.array([prior, 1 - prior])),
        "test": (["ill"], np.array([[0.9, 0.1], [0.2, 0.8]])),
        "sign": (["test"], np.eye(2)),
    }
    return ask_pgmpy(pgmpy_worker.question(tables, "ill", {"sign": 0}, ["test"]))[0]


def bayes(prior):
    return pytest.approx(0.9 * prior / (0.9 * prior + 0.2 * (1 - prior)), rel=1e-14)


def test_the_process_gives_bayes_rule_and_never_an_old_answer(peer):
    for prior in (0.1, 0.1 + 1e-12, 0.1):
        assert ill_given_sign(prior) == bayes(prior)
    request = threading.Event()
    request.set()
    with stopped_by(request), pytest.raises(Stopped):
        ill_given_sign(0.3)
    assert ill_given_sign(0.6) == bayes(0.6)


def test_without_a_process_pgmpy_is_asked_here(peer, monkeypatch, tmp_path):
    start_pgmpy()
    peer._process.kill()
    assert ill_given_sign(0.1) == "asked here"
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    assert ill_given_sign(0.2) == "asked here"
