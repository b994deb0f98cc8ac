"""A session in a notebook's cell. The page only sends keys and shows scenes."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from tilefall._games.session import Scene, Session
from tilefall._pictures import page, svg
from tilefall._pictures.layout import layout
from tilefall._pictures.panel import one_line
from tilefall._pictures.tiles import tiles

try:
    from anywidget import AnyWidget
    from IPython.display import display
    from traitlets import Dict
except ImportError as error:
    raise ImportError("playing in a notebook needs: pip install 'tilefall[notebook]'") from error

_HERE = Path(__file__).parent
_STILL = """<div id="tilefall-still-{id}" class="tilefall-still">{picture}<style>
:root:has(.tilefall-game-{id}) #tilefall-still-{id},
.jp-OutputArea-child:has(.tilefall-still) + * .jp-OutputArea-output:not(:has(*)) {{ display: none }}
</style></div>"""
"""It hides while its game is on the page, and it hides JupyterLab's "model not found"."""


class Widget(AnyWidget):
    _esm = (_HERE / "notebook.js").read_text("utf-8")
    _css = page.asset("card.css") + (_HERE / "notebook.css").read_text("utf-8")

    setup: Any = Dict().tag(sync=True)
    scene: Any = Dict().tag(sync=True)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        scene = session.scene()
        plan = layout([scene.board])
        legend = [f"{keys}: {effect}" for keys, effect in session.controls.items()]
        columns = 0 if scene.hand is None else scene.hand.cells.shape[1]
        self.scene = self._drawn(scene)
        self.setup = {
            "id": self.model_id,
            "look": page.look(plan),
            "buttons": [[*session.buttons.items()], [*session.commands.items()]],
            "legend": " \u00b7 ".join([*legend, session.mouse, "Escape: back to the notebook"]),
            "columns": [(x, x + plan.pitch) for x, _ in plan.slots[:columns]],
        }
        self.on_msg(self._obey)

    def show(self) -> None:
        """Display it in Jupyter, after a picture that stands in for it once the kernel is gone.

        They are two outputs, because of one output JupyterLab would show only the dead widget.
        """
        picture = replace(self._session.picture(), _caption="Run the cell again to play.")
        still = _STILL.format(id=self.model_id, picture=picture._repr_html_())
        widget, metadata = self._repr_mimebundle_() or ({}, {})
        outputs = {"text/plain": picture.text(), "text/html": still}, widget | {"text/plain": ""}
        display(*outputs, metadata=metadata, raw=True)  # type: ignore[no-untyped-call]

    def _obey(self, _: object, message: dict[str, Any], __: object) -> None:
        """Press any key, and then point at any column. Every message gets an answer."""
        session = self._session
        try:
            if "key" in message:
                session.press(message["key"])
            if "column" in message:
                session.point(message["column"])
        except Exception as error:  # A notebook only logs it, where nobody looks.
            session.note = one_line(f"Nothing was played. {type(error).__name__}: {error}")
            raise
        finally:
            frames = [self._drawn(scene) for scene in session.animation()]
            self.send({"frames": frames} if "key" in message else {})
            self.scene = self._drawn(session.scene())

    def _drawn(self, scene: Scene) -> dict[str, str]:
        plan = layout([scene.board])
        hand = ""
        top = 0
        if scene.hand is not None:
            # The hand stands on the field's own first slots, and the field moves down to make room.
            held = zip(plan.slots, tiles(scene.hand), strict=False)
            hand = "".join(
                svg.at(*at, svg.tile(tile, plan.pitch)) for at, tile in held if tile.cell
            )
            top = len(scene.hand.cells) * plan.pitch
        board = svg.at(0, top, svg.board(plan, svg.groups(scene.board, plan)))
        name = self._session.game.name.title()
        return {
            "heading": f"{name} \u00b7 Score {scene.score:,} \u00b7 Moves {scene.moves:,}",
            "svg": svg.document(plan.width, top + plan.height, hand + board),
            "status": scene.status,
        }
