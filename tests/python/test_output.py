"""What the commands write is whole, or the run fails and what was there stays."""

import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from tilefall._support.files import remove_drafts, write_whole, writing

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")


@pytest.fixture
def shell(tmp_path):
    (tmp_path / "small").write_text("2 2\n11\n23\n")
    (tmp_path / "large").write_text("300 5000\n" + "1234567890\n" * 300)

    def run(script):
        script = script.replace("tilefall", f"'{sys.executable}' -B -m tilefall")
        return subprocess.run(script, shell=True, cwd=tmp_path, capture_output=True, text=True)

    return run


@pytest.mark.parametrize("output", ["/dev/stdout >>", "/dev/stderr 2>>", "/dev/fd/3 3>>"])
def test_a_name_for_a_descriptor_appends(shell, output):
    done = shell(f"echo kept > log; tilefall settle small -o {output} log; cat log")
    assert done.stdout == "kept\n00\n23\n"


def test_symbolic_links_and_permissions_survive_and_a_hard_link_keeps_the_old_contents(shell):
    script = "echo old > a; chmod 640 a; ln -s a soft; ln a hard; tilefall settle small -o soft"
    done = shell(f"{script}; cat hard a; readlink soft; ls -l a")
    assert done.stdout.startswith("old\n00\n23\na\n-rw-r-----")


def test_a_new_file_follows_the_umask_and_may_have_the_longest_name(shell):
    name = "n" * 255
    done = shell(f"umask 027; tilefall settle small -o {name}; ls -l {name}")
    assert done.stdout.startswith("-rw-r-----")


def test_root_leaves_a_file_to_its_owner(tmp_path):
    if os.geteuid() != 0:
        pytest.skip("only root can give a file away")
    (path := tmp_path / "out").touch()
    os.chown(path, 123, 456)
    write_whole(path, b"new")
    assert (path.stat().st_uid, path.stat().st_gid) == (123, 456)


def test_a_pipe_is_written_and_not_replaced(tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    with os.fdopen(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        write_whole(path, b"new")
        assert pipe.read() == b"new"
    assert path.is_fifo()


@pytest.mark.parametrize(("locked", "cause"), [("out", "the file"), (".", "its folder")])
def test_what_is_read_only_is_refused(tmp_path, monkeypatch, locked, cause):
    (path := tmp_path / "out").write_text("old")
    (tmp_path / locked).chmod(0o555)
    if os.geteuid() == 0:  # Root may write anything.
        monkeypatch.setattr(os, "access", lambda path, _: Path(path).stat().st_mode & stat.S_IWUSR)
    with pytest.raises(PermissionError, match=f"{cause} is read-only") as refusal:
        write_whole(path, b"new")
    assert refusal.value.filename == str(path)
    assert path.read_text() == "old"


def test_the_draft_is_synced_before_the_rename_and_the_folder_after(tmp_path, monkeypatch):
    (path := tmp_path / "out").write_text("old")
    synced = []

    def sync(descriptor):
        status = os.fstat(descriptor)
        what = "folder" if os.path.samestat(status, tmp_path.stat()) else f"{status.st_size} bytes"
        synced.append((what, path.read_text()))

    monkeypatch.setattr(os, "fsync", sync)
    write_whole(path, b"newer")
    assert synced == [("5 bytes", "old"), ("folder", "newer")]


def test_a_kill_during_a_write_leaves_a_hard_linked_file_as_it_was(tmp_path):
    (path := tmp_path / "out").write_text("precious")
    os.link(path, tmp_path / "other")
    script = """if True:
        import resource, signal, sys
        from tilefall._support.files import write_whole

        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (4, 4))
        write_whole(sys.argv[1], bytes(99))
    """
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == -signal.SIGXFSZ
    assert path.read_text() == "precious"
    assert len(list(tmp_path.iterdir())) == 3
    remove_drafts(path)
    assert {each.name for each in tmp_path.iterdir()} == {"out", "other"}


@pytest.mark.parametrize("before", ["", "ln out other;"])
def test_a_write_that_fails_leaves_the_file_as_it_was(shell, tmp_path, before):
    done = shell(f"echo precious > out; {before} ulimit -f 1; tilefall settle large -o out")
    assert (done.returncode, done.stderr) == (2, "tilefall: out: File too large\n")
    assert (tmp_path / "out").read_text() == "precious\n"
    assert {path.name for path in tmp_path.iterdir()} <= {"small", "large", "out", "other"}


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("output", ["> out", ">&-"])
def test_output_that_is_cut_short_is_a_failure(shell, unbuffered, output):
    done = shell(f"ulimit -f 1; PYTHONUNBUFFERED={unbuffered} tilefall settle large {output}")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)


def test_the_name_of_a_picture_gets_one_or_is_refused(shell, tmp_path):
    assert (
        shell(
            "tilefall settle small -o a.gif && echo 2 2 | tilefall move - left -o b.png"
        ).returncode
        == 0
    )
    with Image.open(tmp_path / "a.gif") as film, Image.open(tmp_path / "b.png") as still:
        assert (film.n_frames, still.format) == (3, "PNG")
    assert shell("tilefall settle small -o c.jpg").returncode == 2
    assert not (tmp_path / "c.jpg").exists()


def test_a_file_written_in_parts_is_replaced_only_at_the_end(tmp_path):
    (path := tmp_path / "file").write_bytes(b"old")
    with writing(path) as file:
        file.write(b"ne")
        file.flush()
        assert path.read_bytes() == b"old"
        file.write(b"w")
    assert path.read_bytes() == b"new"
    assert list(tmp_path.iterdir()) == [path]
