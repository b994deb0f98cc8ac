"""Imports point one way, as docs/architecture.md draws them."""

import ast
import pydoc
from importlib.util import resolve_name
from pathlib import Path

import pytest
from boundary import in_new_process

import tilefall
from tilefall._games.catalogue import GAMES

PACKAGE = Path(tilefall.__file__).parent
LAYERS = [
    {"_core"},
    {"_support"},
    {"_results", "_text"},
    {"_kernels"},
    {"_cascades", "_pictures"},
    {"puyo"},
    {"players", "_puyo_text"},
    {"_games", "testing"},
    {"envs", "_evaluation"},
    {"_play", "pettingzoo", "sb3"},
    {"__init__"},
    {"_cli"},
    {"__main__"},
]
HEIGHT = {part: height for height, layer in enumerate(LAYERS) for part in layer}

every_file = pytest.mark.parametrize(
    "path", sorted(path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py")), ids=str
)


def nodes(path):
    return ast.walk(ast.parse((PACKAGE / path).read_text("utf-8")))


def imported_parts(path):
    """Name the top-level modules and packages that a file uses. The root is `__init__`."""
    for node in nodes(path):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        if isinstance(node, ast.ImportFrom):
            package = ".".join(["tilefall", *path.parent.parts])
            module = resolve_name("." * node.level + (node.module or ""), package)
            names = [f"{module}.{alias.name}" for alias in node.names]
        for root, part, *_ in (f"{name}.__init__".split(".") for name in names):
            if root == "tilefall":
                yield part if part in HEIGHT else "__init__"


@every_file
def test_a_file_imports_only_from_below(path):
    own = path.parts[0].removesuffix(".py")
    # A result imports the pictures when it is asked to show itself.
    allowed = {own, "_pictures"} if own == "_results" else {own}
    assert {part for part in imported_parts(path) if HEIGHT[part] >= HEIGHT[own]} <= allowed


def test_each_part_has_one_layer():
    parts = {path.name.split(".")[0] for path in PACKAGE.iterdir()} - {"__pycache__", "py"}
    assert sorted(part for layer in LAYERS for part in layer) == sorted(parts)


def test_the_library_does_not_load_the_command_lines_parser():
    script = "import sys; from tilefall import *; print('click' in sys.modules)"
    assert in_new_process(script, prelude="") == "False"


@pytest.mark.parametrize("command", ["settle", "move"])
def test_a_kernels_command_loads_no_games_and_no_pictures(command):
    script = f"import sys, tilefall._cli.{command}; print(*sys.modules)"
    loaded = set(in_new_process(script, prelude="").split())
    assert not loaded & {"gymnasium", "tilefall._games", "tilefall._pictures"}


@pytest.mark.parametrize(
    "first",
    [
        "import tilefall",
        "import gymnasium, tilefall",
        "import tilefall.envs",
        "import tilefall, importlib.util; importlib.util.find_spec('gymnasium')",
        "from tilefall import evaluate; evaluate('random', games=1)",
    ],
)
def test_the_environments_are_registered_in_any_order_of_imports(first):
    script = f"{first}; import gymnasium; print(gymnasium.make('tilefall/2048-v0').action_space)"
    assert in_new_process(script, prelude="") == "Discrete(4)"


@pytest.mark.parametrize(
    "name", ["envs", "players", "puyo", "Match", "Record", "review", "solve", "show", "play"]
)
def test_an_export_can_be_the_first_to_load(name):
    script = f"import tilefall; print({name!r} in dir(tilefall), tilefall.{name}.__name__)"
    assert in_new_process(script, prelude="").replace("tilefall.", "") == f"True {name}"


@pytest.mark.parametrize("module", [tilefall, tilefall.envs, tilefall.players, tilefall.puyo])
def test_help_does_not_spell_out_numpys_types(module):
    assert "_SupportsArray" not in pydoc.render_doc(module)


def test_puyos_kernels_import_no_pictures():
    assert "_pictures" not in imported_parts(Path("puyo/_fields.py"))


@every_file
def test_no_code_compares_a_name_of_a_game(path):
    comparisons = [node for node in nodes(path) if isinstance(node, ast.Compare | ast.MatchValue)]
    literals = {
        node.value for each in comparisons for node in ast.walk(each) if type(node) is ast.Constant
    }
    # A kind of picture shares its name with a game.
    assert not literals & GAMES.keys() or path == Path("_pictures/panel.py")
