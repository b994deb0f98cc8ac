// A game in a cell. Python keeps the rules: this sends it keys and columns, and shows its scenes.
const KEYS = { ArrowUp: "up", ArrowRight: "right", ArrowDown: "down", ArrowLeft: "left", Enter: "\n" };
const FRAME_MILLISECONDS = 350;
const PATIENCE_MILLISECONDS = 2000;
const SWIPE_PIXELS = 20;

function render({ model, el }) {
  const { id, look, buttons, legend, columns } = model.get("setup");
  const add = (parent, name, tag = "div") => {
    const child = parent.appendChild(document.createElement(tag));
    child.className = `tilefall-${name}`;
    return child;
  };
  const card = add(el, `card tilefall-game tilefall-game-${id}`);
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
  // An iframe grows to fit its contents, so its height says nothing of the screen's.
  if (window !== window.top) card.style.setProperty("--room", "480px");

  let animation = null;
  let waiting = null;
  let unanswered = 0;

  // Play any frames, and then show the present scene.
  function show([frame, ...later] = []) {
    clearTimeout(animation);
    animation = frame && setTimeout(show, FRAME_MILLISECONDS, later);
    const scene = frame ?? model.get("scene");
    heading.textContent = scene.heading;
    stage.innerHTML = scene.svg;
    caption.textContent = scene.status;
  }
  show();
  model.on("change:scene", () => animation || show());
  model.on("msg:custom", ({ frames }) => {
    clearTimeout(waiting);
    unanswered = Math.max(0, unanswered - 1); // Another view may have asked.
    if (unanswered) wait();
    if (frames || !animation) show(frames); // Only a key cuts a chain short.
  });

  function wait() {
    waiting = setTimeout(() => {
      caption.textContent = "Waiting for Python. If it has stopped, run the cell again.";
    }, PATIENCE_MILLISECONDS);
  }

  function send(message) {
    if (!unanswered) wait();
    unanswered += 1;
    model.send(message);
  }

  function press(message) {
    card.focus({ preventScroll: true });
    send(message);
  }

  function stopTimers() {
    clearTimeout(animation);
    clearTimeout(waiting);
  }

  function end() {
    stopTimers();
    card.inert = true;
    caption.textContent = "The kernel has stopped. Run the cell again to play.";
  }

  // JupyterLab says when its kernel ends. Elsewhere, the message that focus sends goes unanswered.
  const kernel = model.widget_manager?.kernel;
  kernel?.disposed?.connect(end);
  kernel?.statusChanged?.connect((_, status) => status.endsWith("restarting") && end());
  card.onfocus = () => send({});

  card.onkeydown = (event) => {
    if (event.key === "Escape") card.blur();
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.shiftKey && event.key === "Enter") return;
    if (event.key.length > 1 && !(event.key in KEYS)) return;
    event.preventDefault();
    event.stopPropagation(); // Or else JupyterLab takes "a" to add a cell.
    press({ key: KEYS[event.key] ?? event.key.toLowerCase() });
  };

  if (columns.length) aim(card, stage, columns, send);
  else swipe(stage, press);
  return stopTimers;
}

// The pair follows the pointer, and a click drops it where its shadow lies.
function aim(card, stage, columns, send) {
  let pointed = -1;
  let armed = false;

  function follow(event) {
    const toBoard = stage.firstChild.getScreenCTM().inverse();
    const { x } = new DOMPoint(event.clientX, event.clientY).matrixTransform(toBoard);
    const column = columns.findIndex(([left, right]) => left <= x && x < right);
    if (column !== pointed && column >= 0) send({ column });
    pointed = column;
  }

  function click(key) {
    if (pointed >= 0) send({ key, column: pointed });
    armed = false;
  }

  stage.onpointermove = follow;
  stage.onpointerdown = (event) => {
    follow(event);
    // The click that gives the game the keyboard plays nothing.
    armed = event.button === 0 && card.matches(":focus-within");
  };
  stage.onpointerup = () => armed && click("down");
  stage.onpointerleave = () => {
    pointed = -1;
    armed = false;
  };
  stage.oncontextmenu = (event) => {
    event.preventDefault();
    event.stopPropagation();
    click("up");
  };
}

function swipe(stage, press) {
  stage.onpointerdown = (start) => {
    if (start.button !== 0) return;
    stage.setPointerCapture(start.pointerId);
    stage.onpointerup = (end) => {
      stage.onpointerup = null;
      const [x, y] = [end.clientX - start.clientX, end.clientY - start.clientY];
      const [across, down] = [x > 0 ? "right" : "left", y > 0 ? "down" : "up"];
      if (Math.hypot(x, y) > SWIPE_PIXELS) press({ key: Math.abs(x) > Math.abs(y) ? across : down });
    };
  };
}

export default { render };
