import os
import select
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import solution
from boundary import in_new_process

from tilefall import trace
from tilefall._cli import main
from tilefall._cli.check.cases import generate, shrink

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and shell scripts")
PYTHON = [sys.executable, "-S"]
SOLVE = f"import sys; sys.path.append({str(Path(__file__).parent)!r}); from solution import solve\n"


@pytest.fixture
def check(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    shutil.copy(solution.__file__, "my solution.py")

    def check(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main(["check", "--cases", "10", "--timeout", "60", *arguments])
        return (stopped.value.code, *capsys.readouterr())

    return check


def is_wrong(case, bug=None):
    try:
        return solution.solve(case.question(), bug).split() != case.answer()
    except RecursionError:
        return True


def test_cases_reach_the_limits_of_the_contest_and_keep_within_them():
    cases = list(generate(200, 0))
    for board, k in cases:
        assert board.shape[1] == 10
        assert 1 <= k <= board.size
        assert board[1:][board[:-1] != 0].all()
    assert (len(cases[0].board), max(len(case.board) for case in cases)) == (1, 100)
    assert {1, 1000} <= {case.k for case in cases}
    assert {cell for case in cases for cell in case.board.flat} == set(range(10))
    assert not any(map(is_wrong, cases[::5]))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("bug", solution.SMALL_BUGS)
def test_a_common_mistake_is_found_and_shrunk(bug, seed):
    first = next(case for case in generate(200, seed) if is_wrong(case, bug))
    smaller = [case for case, wrong in shrink(first, lambda case: is_wrong(case, bug)) if wrong]
    assert np.count_nonzero([first, *smaller][-1].board) <= 20


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("bug", solution.LARGE_BUGS)
def test_a_mistake_that_needs_a_large_board_is_found(bug, seed):
    assert any(is_wrong(case, bug) for case in reversed(list(generate(200, seed))))


def test_cascades_are_deep_on_small_boards_and_on_large():
    cases = [(len(case.board), len(trace(*case))) for case in generate(200, 0)]
    assert max(rounds for rows, rounds in cases if rows == 2) >= 9
    assert max(rounds for _, rounds in cases) > 300
    assert sum(rounds > 1 for _, rounds in cases) > 90


@pytest.mark.parametrize(
    "script",
    [
        "print(solve(sys.stdin.read()))",
        "print('debug'); open('mooyomooyo.out', 'w').write(solve(open('mooyomooyo.in').read()))",
        "print(solve(sys.stdin.read()).replace('\\n', ' \\n')); print('x'*10**6, file=sys.stderr)",
        "print(solve(open(sys.argv[1]).read()))",
    ],
    ids=["streams", "files", "trailing spaces and a log", "the file as an argument"],
)
def test_a_right_solution_passes_and_leaves_this_folder_alone(check, script):
    Path("mooyomooyo.in").write_text("mine")
    status, out, _ = check("--", *PYTHON, "-c", SOLVE + script, "mooyomooyo.in")
    assert (status, out) == (0, "Passed 10 of 10 cases.\n")
    assert {path.name for path in Path().iterdir()} == {"mooyomooyo.in", "my solution.py"}
    assert Path("mooyomooyo.in").read_text() == "mine"


def test_relative_arguments_work(check):
    assert check(*PYTHON, "my solution.py")[0] == 0
    script = "import sys; sys.path.append(sys.argv[1][6:]); import other\n"
    script += "print(other.solve(sys.stdin.read()))"
    Path("lib").mkdir()
    shutil.copy(solution.__file__, "lib/other.py")
    assert check(*PYTHON, "-c", script, "--lib=lib")[0] == 0


@posix
def test_a_relative_program_works(check):
    Path("run").write_text('#!/bin/sh\nexec "$@"\n')
    Path("run").chmod(0o755)
    assert check("--", "./run", *PYTHON, "./my solution.py")[0] == 0


def test_a_wrong_answer_is_shown_beside_the_right_one(check):
    status, out, _ = check(*PYTHON, "my solution.py", "more than k")
    assert status == 1
    assert out.splitlines() == [
        *["Failed: wrong answer", "", "Input:", "1 1", "0000000001", ""],
        *["Expected      Yours", "0000000000 != 0000000001"],
        *["", "The expected answer takes 1 round:", "Round 1", "0000000000"],
    ]


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("pass", "Failed: no answer"),
        ("1 / 0", "ZeroDivisionError"),
        ("sys.exit('Overflow' + '\\n at f' * 1024)", "Overflow\n at f\n at f\n at f\n(1,017 more"),
        ("print(solve(sys.stdin.read())); sys.exit(3)", "Failed: exit status 3"),
        ("sys.stdout.buffer.write(b'\\xff\\x1b[2J')", "!= \\ufffd\\x1b[2J"),
        ("while True: print('0' * 9999)", "MiB of output"),
        ("while True: print('0' * 9999, file=sys.stderr)", "MiB of output"),
        ("f = open('mooyomooyo.out', 'w')\nwhile True: f.write('0' * 9999)", "MiB of output"),
        pytest.param("import os; os.kill(os.getpid(), 9)", "killed by signal 9", marks=posix),
    ],
)
def test_a_broken_solution_gets_a_short_report(check, script, said):
    status, out, _ = check(*PYTHON, "-c", SOLVE + script)
    assert status == 1
    assert said in out
    assert len(out) < 3000


def test_a_hanging_solution_is_stopped(check):
    status, out, _ = check("--timeout", "0.1", *PYTHON, "-c", "import time; time.sleep(600)")
    assert (status, out.splitlines()[0]) == (1, "Failed: still running after 0.1 s")


@posix
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"])
def test_nothing_outlives_the_command(tmp_path, stop):
    stop = signal.Signals[stop]
    os.mkfifo(pipe := tmp_path / "pipe")
    hang = ["sh", "-c", 'sleep 600 > "$0" & wait', pipe]
    # A job in the background inherits some of these signals as ignored.
    heed = f"signal.signal({stop:d}, signal.SIG_DFL); os.execv(sys.argv[1], sys.argv[1:])"
    launcher = [sys.executable, "-c", f"import os, signal, sys; {heed}"]
    command = [sys.executable, "-m", "tilefall", "check", "--timeout", "600", *hang]
    with subprocess.Popen([*launcher, *command]) as process, pipe.open() as held:
        process.send_signal(stop)
        try:
            assert process.wait(60) == 130
        finally:
            process.kill()
        assert select.select([held], [], [], 60)[0], "the grandchild still holds the pipe"


@posix
def test_ctrl_c_at_any_moment_leaves_nothing_behind(tmp_path):
    script = f"""
        import os, pytest, tempfile
        from interrupts import interrupt_everywhere
        from tilefall._cli.check.cases import generate
        from tilefall._cli.check.solution import Solution

        tempfile.tempdir = {str(tmp_path)!r}
        slow, case = Solution(["sleep", "60"], 0.01), next(generate(1, 0))
        print(interrupt_everywhere(lambda: slow.judge(case)))
        with pytest.raises(ChildProcessError):  # There is no child left.
            os.waitpid(-1, os.WNOHANG)
    """
    assert int(in_new_process(script)) > 100
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("program", ["no-such-program", "my solution.py"])
def test_a_command_that_cannot_run_is_a_usage_error(check, program):
    status, out, err = check("--", program)
    assert (status, out) == (2, "")
    assert program in err


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no executable bit")
def test_the_advice_fits_the_file(check):
    assert "not executable" in check("--", "./my solution.py")[2]
    Path("my solution.py").chmod(0o755)
    assert "write ./my solution.py" in check("--", "my solution.py")[2]


def test_a_time_limit_must_be_a_number(check):
    assert check("--timeout", "nan", "--", sys.executable)[:2] == (2, "")
