import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import tilefall
from tilefall._cli import main

CASCADE = Path(__file__).parents[2] / "examples" / "cascade.txt"
COMMAND = [sys.executable, "-m", "tilefall"]

# The three 1s vanish, which brings the three 2s together.
CHAIN = "4 3\n300\n200\n120\n112\n"


@pytest.fixture
def run(monkeypatch, capsys):
    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return (stopped.value.code, *capsys.readouterr())

    return run


@pytest.mark.parametrize(
    ("arguments", "stdin", "printed"),
    [
        ("settle -", CHAIN, "000\n000\n000\n300\n"),
        ("settle - -k 4", CHAIN, "300\n200\n120\n112\n"),
        ("settle - -k 2", "10 3\n10 4", "03\n04\n"),
        ("settle - -k 2", "12 3 0\n0 0 0", " 0  0  0\n12  3  0\n"),
        ("settle - -k 2 --garbage 6", "RR##", "0006\n"),
        ("settle - -k 2 --hidden-rows 1", "10\n12", "10\n12\n"),
        ("move - left", "2 2 4\n0 0 8", "4 4 0\n8 0 0\n"),
        ("move - DOWN", "2 4\n2 2\n4 2", "0 0\n4 4\n4 4\n"),
        ("move -", "2 2\n0 4\n0", "4 0\n4 0\n"),
        ("move -", "2 2\n0 4\n1", "2 2\n0 4\n"),
        ("move -", "2 2\n4 0\n2", "0 4\n0 4\n"),
        ("move -", "2 2\n0 4\n3", "0 2\n2 4\n"),
        ("move - right", "2 2\n0 4\n0", "0 4\n0 4\n"),
        ("move - left", "1 3\n2 2 4", "4 4 0\n"),
        ("move - right --exponents", "112", "0 2 2\n"),
    ],
)
def test_prints_the_board(run, arguments, stdin, printed):
    assert run(*arguments.split(), stdin=stdin) == (0, printed, "")


def test_steps(run):
    assert run("settle", "-", "--steps", stdin=CHAIN)[1].split("\n\n") == [
        "Start:\n300\n200\n120\n112",
        "Round 1, 3 vanished:\n000\n000\n300\n222",
        "Round 2, 3 vanished:\n000\n000\n000\n300\n",
    ]


def test_steps_of_a_board_with_no_group(run):
    assert run("settle", "-", "--steps", stdin="1 3\n12")[1] == "Start:\n12\n"


def test_json(run):
    settled = {"board": [[0, 0], [2, 0]], "chains": 1, "cleared": 2}
    rounds = [{"vanished": [[1, 0], [1, 1]], "board": settled["board"]}]
    traced = {**settled, "start": [[2, 0], [1, 1]], "rounds": rounds}
    moved = {"board": [[4, 0]], "reward": 4, "moved": True}
    assert json.loads(run("settle", "-", "--json", stdin="2 2\n20\n11")[1]) == settled
    assert json.loads(run("settle", "-", "--json", "--steps", stdin="2 2\n20\n11")[1]) == traced
    assert json.loads(run("move", "-", "left", "--json", stdin="2 2")[1]) == moved


def test_the_example_is_a_long_chain(run):
    assert json.loads(run("settle", CASCADE, "--json")[1])["chains"] == 7


def test_version_and_help(run):
    assert run("--version") == (0, f"tilefall {tilefall.__version__}\n", "")
    status, printed, _ = run("settle", "--help")
    assert status == 0
    assert "--hidden-rows" in printed


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        ("", "", "Missing command"),
        ("solve", "", "solve"),
        ("settle", "", "FILE"),
        ("settle no-such-file", "", "no-such-file"),
        ("settle -", "", "no rows"),
        ("settle -", "12\n21", "-k"),
        ("settle -", "2 2\n12\n2x", "line 3"),
        ("settle - -k 0", CHAIN, "-k"),
        ("settle - -k 2", "1 300 1", "300"),
        ("settle - -o no-such-folder/out", CHAIN, "no-such-folder"),
        ("move -", "2 2", "up, right, down, left"),
        ("move - sideways", "2 2", "sideways"),
        ("move - up", "2 3", "--exponents"),
        ("settle - -k 2", "Title:\n1 1 1\n\n1 300 1", "line 4: cell 2 is 300"),
        ("move - up", "2 2\n2 3", "line 2: cell 2 is 3,"),
        ("settle - --hidden-rows 5", CHAIN, "--hidden-rows is 5"),
        ("move - up", "G Y", "line 1"),
    ],
)
def test_bad_input_gets_one_line(run, arguments, stdin, cause):
    status, printed, complaint = run(*arguments.split(), stdin=stdin)
    assert (status, printed, complaint.count("\n")) == (2, "", 1)
    assert cause in complaint


@pytest.mark.parametrize("name", ["num_envs.npz", "hidden_rows", "exponents=True"])
@pytest.mark.parametrize("command", ["evaluate", "settle", "trace"])
def test_a_complaint_quotes_a_name_as_it_was_written(run, command, name):
    assert name in run(command, name)[2]


@pytest.mark.parametrize(
    "arguments",
    [
        "settle {}",
        "settle - -o {}/out",
        "settle - {}",
        "settle - --{}",
        "trace {}",
        "evaluate {}",
        "evaluate {}:act",
        "evaluate random --opponent {}",
        "play 2048 --auto --network {}",
        "train -o {}/net --moves 1",
        "check -- {}",
        "{}",
    ],
)
def test_a_name_cannot_command_the_terminal(run, arguments):
    name = "a\x1b]0;title\x07\x9b\u202eb"
    status, printed, complaint = run(*arguments.format(name).split(" "), stdin=CHAIN)
    assert status == 2
    assert (printed + complaint).strip().isprintable()
    assert "title" in complaint


def test_output_file_is_created_and_replaced(run, tmp_path):
    path = tmp_path / "board.txt"
    assert run("move", "-", "left", "-o", path, stdin="2 2 4") == (0, "", "")
    assert run("move", path, "right", "-o", path) == (0, "", "")
    assert path.read_text() == "0 0 8\n"
    assert list(tmp_path.iterdir()) == [path]


def test_trace_prints_each_link_of_a_link_or_a_file(run):
    field = tilefall.puyo.parse(".G....\n.RG...\n.RGG..")
    link = tilefall.puyo.to_url(field, "BY RR", [5, 0])
    status, printed, _ = run("trace", link)
    assert (status, printed.splitlines()[0]) == (0, "Move 2: 2-chain, 360 points, sends 5 garbage")
    assert "Link 2: 320 points" in printed
    chains = json.loads(run("trace", link, "--json")[1])["chains"]
    assert chains[1] == {"links": [40, 320], "score": 360, "garbage": 5}
    assert run("trace", "-", stdin="RRRR..")[1].startswith("1-chain, 40 points\n")
    assert "'tilefall trace'" in run("settle", link)[2]


def test_ctrl_c(run, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("tilefall.settle", interrupt)
    assert run("settle", CASCADE) == (130, "", "\n")


def test_module_reads_utf_16_from_a_pipe():
    done = subprocess.run(
        [*COMMAND, "settle", "-"], input=CHAIN.encode("utf-16"), capture_output=True
    )
    assert (done.returncode, done.stdout.split()) == (0, [b"000", b"000", b"000", b"300"])


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no EPIPE")
def test_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        done = subprocess.run([*COMMAND, "settle", CASCADE], stdout=pipe, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (1, b"")


def test_move_with_chained_merges(run, tmp_path):
    (board := tmp_path / "board.txt").write_text("2 2 4 8\n")
    assert run("move", str(board), "left", "--chain-merges")[1].split()[0] == "16"
