"""The manual's examples run, and print what the page shows. They guard the documented names."""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sysconfig
from importlib.metadata import metadata
from pathlib import Path

import pytest

import tilefall
from tilefall import _cli

ROOT = Path(__file__).parents[2]
DESCRIPTION = ROOT / "python" / "README.md"
PAGES = [ROOT / "README.md", DESCRIPTION, *sorted(ROOT.glob("docs/*.md"))]

BLOCK = r"^```{}\n(.*?)^```\n(?:\n```text\n(.*?)^```)?"
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.M)
# These need a person, take minutes, or read what such a command writes.
NOT_QUICK = re.compile(r"tilefall play|--minutes|strong\.npz|tables\.npz|evaluate beam")

# The program that checking.md speaks of.
OFF_BY_ONE = """
import sys, tilefall
size, k, *rows = sys.stdin.read().split()
board = tilefall.settle([[*map(int, row)] for row in rows], int(k) + 1).board
print(*("".join(map(str, row)) for row in board), sep="\\n")
"""


def blocks(language):
    """Make a case of each block of code, with the block of text that follows it, if any."""
    pattern = re.compile(BLOCK.format(language), re.M | re.S)
    cases = [
        pytest.param(code, shown, id=f"{page.name}-{number}")
        for page in PAGES
        for number, (code, shown) in enumerate(pattern.findall(page.read_text("utf-8")))
    ]
    assert cases
    return cases


def commands():
    return [each for block in blocks("console") for each in COMMAND.findall(block.values[0])]


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "solution.py").write_text(OFF_BY_ONE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)


@pytest.mark.parametrize(("code", "shown"), blocks("python"))
def test_a_program_runs_and_prints_what_is_shown(code, shown, scratch, capsys):
    exec(code, {"__name__": "__main__"})
    if shown:
        assert capsys.readouterr().out == shown


@pytest.mark.parametrize(("session", "_shown"), blocks("pycon"))
def test_a_game_starts(session, _shown, monkeypatch):
    started = []
    monkeypatch.setattr("tilefall._play.terminal.run", lambda game, auto: started.append(game))
    examples = doctest.DocTestParser().get_examples(session)
    for example in examples:
        exec(example.source, {"tilefall": tilefall})
    assert len(started) == len(examples)


@pytest.mark.skipif(not shutil.which("sh"), reason="the commands are for a POSIX shell")
@pytest.mark.parametrize(
    ("command", "shown"), [each for each in commands() if not NOT_QUICK.search(each[0])]
)
def test_a_quick_command_runs_and_prints_what_is_shown(command, shown, scratch):
    run = subprocess.run(["sh", "-c", command], capture_output=True, text=True)
    assert run.returncode == int(shown.startswith("Failed")), run.stderr
    if shown:
        assert run.stdout == shown


@pytest.mark.parametrize("command", [line for line, _ in commands() if NOT_QUICK.search(line)])
def test_the_other_commands_have_their_flags(command):
    _, name, *arguments = shlex.split(command)
    _cli.tilefall.get_command(None, name).make_context(name, arguments)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r'(?:\]\(|src=")(?!http)([^)#"]+)', page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_packages_description_needs_no_other_file():
    description = metadata("tilefall").json["description"]
    assert description.strip() == DESCRIPTION.read_text("utf-8").strip()
    assert not re.search(r"\]\(|<img", description)
