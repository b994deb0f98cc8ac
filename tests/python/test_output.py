"""What the commands write is whole, or the run fails and what was there stays."""

import os
import subprocess
import sys

import pytest
from PIL import Image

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


def test_links_and_permissions_survive(shell):
    script = "seq 99 > a; chmod 640 a; ln -s a soft; tilefall settle large -o soft; ln a hard;"
    done = shell(f"{script} tilefall settle small -o a; cat hard soft; ls -l a")
    assert done.stdout.startswith("00\n23\n00\n23\n-rw-r-----")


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
