// A game in a cell. Python keeps the rules: this sends it keys and columns, and shows its scenes.
const ARROWS = { ArrowUp: "up", ArrowRight: "right", ArrowDown: "down", ArrowLeft: "left" };
const FRAME_MILLISECONDS = 350;
const SWIPE_PIXELS = 20;

function render({ model, el }) {
  const { look, buttons, legend, aims, edges } = model.get("setup");
  const add = (parent, name, tag = "div") => {
    const child = parent.appendChild(document.createElement(tag));
    child.className = `tilefall-${name}`;
    return child;
  };
  const card = add(el, "card tilefall-game");
  const [heading, stage, caption] = ["heading", "stage", "caption"].map((name) => add(card, name));
  for (const row of buttons) {
    const controls = add(card, "controls");
    for (const [key, effect] of row) {
      const button = add(controls, "key", "button");
      Object.assign(button, { textContent: effect, title: key, tabIndex: -1 });
      button.onclick = () => press({ key });
    }
  }
  add(card, "legend").textContent = legend;
  Object.assign(card, { style: look, tabIndex: 0, role: "application", ariaLabel: legend });
  caption.ariaLive = "polite";
  card.dataset.lmSuppressShortcuts = "true"; // Or else JupyterLab takes "a" to add a cell.

  let timer = null;
  function show([scene, ...later]) {
    clearTimeout(timer);
    timer = later.length ? setTimeout(show, FRAME_MILLISECONDS, later) : null;
    heading.textContent = scene.heading;
    stage.innerHTML = scene.svg;
    caption.textContent = scene.status;
  }
  model.on("change:scenes", () => show(model.get("scenes")));
  show(model.get("scenes").slice(-1));

  function press(message) {
    card.focus({ preventScroll: true });
    model.send(message);
  }

  card.onkeydown = (event) => {
    const key = ARROWS[event.key] ?? event.key;
    if (event.key === "Escape") card.blur();
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key.length > 1 && !(event.key in ARROWS) && (key !== "Enter" || event.shiftKey)) return;
    event.preventDefault();
    event.stopPropagation();
    press({ key: key === "Enter" ? "\r" : key });
  };

  if (aims) {
    const columnOf = (event) => {
      const { left, width } = stage.firstChild.getBoundingClientRect();
      return edges.filter((edge) => event.clientX >= left + edge * width).length;
    };
    let pointed = null;
    let focused = false;
    stage.onpointerdown = () => {
      focused = card.matches(":focus-within");
    };
    stage.onpointermove = (event) => {
      // Pointing does not cut a chain short.
      if (timer || pointed === columnOf(event)) return;
      model.send({ column: (pointed = columnOf(event)) });
    };
    stage.onpointerup = (event) => {
      pointed = null;
      // The click that gives the game the keyboard plays nothing.
      if (focused) press({ column: columnOf(event), key: event.button === 2 ? "up" : "down" });
    };
    stage.oncontextmenu = (event) => {
      event.preventDefault();
      event.stopPropagation();
    };
  } else {
    stage.onpointerdown = (start) => {
      stage.setPointerCapture(start.pointerId);
      stage.onpointerup = (end) => {
        stage.onpointerup = null;
        const [x, y] = [end.clientX - start.clientX, end.clientY - start.clientY];
        const [across, down] = [x > 0 ? "right" : "left", y > 0 ? "down" : "up"];
        if (Math.hypot(x, y) > SWIPE_PIXELS) press({ key: Math.abs(x) > Math.abs(y) ? across : down });
      };
    };
  }
  return () => clearTimeout(timer);
}

export default { render };
