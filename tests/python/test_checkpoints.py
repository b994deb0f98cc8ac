"""`tilefall train` loses little to a kill, a full disk or a second run."""

import errno
import os
import signal
import subprocess
import sys
import tempfile
from importlib import import_module
from itertools import count, cycle
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from tilefall._cli import main
from tilefall._cli.checkpoints import Checkpoints, reserved
from tilefall.players import NTuple
from tilefall.players._ntuple import network

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, links or devices")
OPTIONS = ["--tuples", "5x4", "--seed", "1", "--threads", "1"]
SLICE = 1000


@pytest.fixture
def train(monkeypatch, capsys):
    """Run the command with short slices and a clock that jumps. Gives its status and errors."""
    monkeypatch.setattr(network, "SLICE", SLICE)
    monkeypatch.setattr(import_module("tilefall._cli.train"), "monotonic", count().__next__)

    def run(path, slices):
        with pytest.raises(SystemExit) as ending:
            main(["train", "-o", str(path), "--moves", str(slices * SLICE), *OPTIONS])
        return ending.value.code, capsys.readouterr().err

    return run


def has_learned(path, slices):
    net = NTuple("5x4")
    net.train(slices * SLICE, seed=1, threads=1)
    return np.array_equal(NTuple.load(path)._network.weights(), net._network.weights())


def fail_saves(monkeypatch, should_fail):
    save = NTuple.save

    def failing(net, path):
        if should_fail(Path(path)):
            raise OSError(errno.ENOSPC, "the disk is full", path)
        save(net, path)

    monkeypatch.setattr(NTuple, "save", failing)


@pytest.mark.parametrize("slices", [[0.05], [0.2, 0.35], [20]])
def test_a_kill_loses_at_most_half_and_never_five_minutes(tmp_path, slices):
    now = work = saved = saving = 0

    def save(_):
        nonlocal now, saved, saving
        now += 3
        saving += 3
        saved = work

    checkpoints = Checkpoints(SimpleNamespace(save=save), str(tmp_path / "net"), lambda: now)
    for seconds in cycle(slices):
        now += seconds
        work += seconds
        if work > max(1, seconds):
            assert work - saved <= min(work / 2, 300)
        checkpoints.after_slice()
        if work > 3600:
            break
    assert saving < 0.025 * work


@posix
@pytest.mark.parametrize("slices", [0, 1])
def test_a_kill_leaves_a_checkpoint_or_nothing_and_no_lock(tmp_path, train, slices):
    script = f"""if True:
        import itertools, signal
        from tilefall._cli import main, train
        from tilefall.players._ntuple import network

        def killed(net, *arguments, slices=network.NTuple._slices):
            yield from itertools.islice(slices(net, *arguments), {slices})
            signal.raise_signal(signal.SIGKILL)

        network.SLICE = {SLICE}
        network.NTuple._slices = killed
        train.monotonic = itertools.count().__next__
        main()
    """
    path = tmp_path / "net"
    command = [sys.executable, "-c", script, "train", "-o", path, "--moves", "1e9", *OPTIONS]
    assert subprocess.run(command).returncode == -signal.SIGKILL
    assert has_learned(path, slices) if slices else not path.exists()
    assert train(path, 1) == (0, "")
    assert list(tmp_path.iterdir()) == [path]


def test_ctrl_c_before_any_learning_leaves_no_network(tmp_path, train, monkeypatch):
    def interrupted(*_):
        yield from ()
        raise KeyboardInterrupt

    monkeypatch.setattr(NTuple, "_slices", interrupted)
    assert train(tmp_path / "net", 1)[0] == 130
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["missing/net", ""])
def test_a_path_that_cannot_be_written_is_refused_first(tmp_path, train, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delattr(NTuple, "_slices")
    status, errors = train(name, 1)
    assert (status, errors.count("\n")) == (2, 1)
    assert name in errors


@posix
def test_a_second_run_is_refused_under_any_name(tmp_path, train):
    (link := tmp_path / "link").symlink_to(path := tmp_path / "net")
    with reserved(str(path)):
        for name in (path, link, path):
            assert train(name, 1) == (2, f"tilefall: another run is already training {name}\n")
        assert train(tmp_path / "other", 1) == (0, "")
    assert train(link, 1) == (0, "")


@posix
def test_training_outlasts_a_failed_checkpoint(tmp_path, train, monkeypatch):
    saves = count()
    fail_saves(monkeypatch, lambda _: next(saves) == 0)
    status, errors = train(path := tmp_path / "net\x1b[2J", 3)
    assert status == 0
    assert errors.endswith("net\\x1b[2J (the disk is full); training goes on\n")
    assert has_learned(path, 3)


@pytest.mark.parametrize("spare", ["current", "temporary"])
def test_a_last_save_that_fails_goes_elsewhere(tmp_path, train, monkeypatch, spare):
    (tmp_path / "current").mkdir()
    (tmp_path / "temporary").mkdir()
    monkeypatch.chdir(tmp_path / "current")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    saves = count()
    fail_saves(monkeypatch, lambda path: next(saves) > 0 and path.resolve().parent.name != spare)
    status, errors = train(tmp_path / "net", 3)
    [rescued] = tmp_path.glob("*/*")
    assert (status, rescued.parent.name) == (2, spare)
    assert errors.endswith(f"the network is in {rescued}\n")
    assert has_learned(rescued, 3)
    assert has_learned(tmp_path / "net", 1)


@posix
def test_a_pipe_gets_only_the_last_network(tmp_path, train, monkeypatch):
    os.mkfifo(path := tmp_path / "pipe")
    saves = []
    monkeypatch.setattr(NTuple, "save", lambda _, name: saves.append(name))
    assert train(path, 5) == (0, "")
    assert saves == [str(path)]
