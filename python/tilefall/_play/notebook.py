"""A session in a notebook's cell. The page only sends keys and shows scenes."""

from pathlib import Path
from typing import Any

from tilefall._games.session import Scene, Session
from tilefall._pictures import page, svg
from tilefall._pictures.layout import contents, layout
from tilefall._pictures.tiles import shapes

from .keys import named

try:
    from anywidget import AnyWidget
    from IPython.display import display
    from traitlets import Dict, List
except ImportError as error:
    raise ImportError("playing in a notebook needs: pip install 'tilefall[notebook]'") from error

_HERE = Path(__file__).parent


class Widget(AnyWidget):
    _esm = (_HERE / "notebook.js").read_text("utf-8")
    _css = page.asset("card.css") + (_HERE / "notebook.css").read_text("utf-8")

    setup: Any = Dict().tag(sync=True)
    scenes: Any = List().tag(sync=True)
    """Any that lead up to the present one, and then that."""

    def __init__(self, session: Session) -> None:
        self._session = session
        scene = session.scene()
        plan = layout([scene.board])
        columns = scene.board.cells.shape[1]
        legend = [f"{keys}: {effect}" for keys, effect in session.controls.items()]
        setup = {
            "look": f"--width:{plan.width}px;{page.COLOURS}",
            "buttons": [[*session.buttons.items()], [*session.commands.items()]],
            "legend": " \u00b7 ".join([*legend, session.mouse]),
            "aims": scene.hand is not None,
            "edges": [x / plan.width for x, _ in plan.slots[1:columns]],
        }
        super().__init__(setup=setup, scenes=[_drawn(scene)])
        self.on_msg(self._obey)

    def show(self) -> None:
        """Where the widget cannot live, as in a saved notebook, its first picture stands in."""
        data, _ = self._repr_mimebundle_() or ({}, {})
        picture = self._session.picture()
        still = {"text/plain": picture.text(), "text/html": picture._repr_html_()}
        display(data | still, raw=True)  # type: ignore[no-untyped-call]

    def _obey(self, _: object, message: dict[str, Any], __: object) -> None:
        if "column" in message:
            self._session.point(message["column"])
        if "key" in message:
            self._session.press(named(message["key"]))
        self.scenes = [*map(_drawn, [*self._session.animation(), self._session.scene()])]


def _drawn(scene: Scene) -> dict[str, str]:
    plan = layout([scene.board])
    hand = ""
    top = 0
    if scene.hand is not None:
        # The hand stands on the field's own first slots, and the field moves down to make room.
        above = plan._replace(slots=plan.slots[: scene.hand.cells.size])
        held = zip(above.slots, contents(scene.hand, above), strict=True)
        hand = "".join(svg.at(*at, svg.markup(shapes(t, plan.pitch))) for at, t in held if t.cell)
        top = len(scene.hand.cells) * plan.pitch
    body = hand + svg.at(0, top, svg.board(scene.board, plan))
    return {
        "heading": "{} \u00b7 Score {:,} \u00b7 Moves {:,}".format(*scene.heading),
        "svg": svg.document(plan.width, top + plan.height, body),
        "status": scene.status,
    }
