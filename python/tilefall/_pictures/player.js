// Start every replay of the given format that has not started yet.
// Some notebooks run scripts away from their element, so this searches the page.
function startReplays(format) {
  for (const root of document.querySelectorAll(`.tilefall-replay[data-format="${format}"]`)) {
    if (!root.started) start(root);
  }

  function start(root) {
    const part = (name) => root.querySelector(`.tilefall-${name}`);
    const data = root.querySelector("script[type='application/json']");
    const { player, fps, tiles, frames } = JSON.parse(data.textContent);
    // The image stays in the markup, so that a copy of the page starts in the same way.
    root.querySelector("img").style.display = "none";
    part("card")?.remove();
    root.insertAdjacentHTML("beforeend", player);
    const slots = root.querySelectorAll("svg > g");
    const scrubber = root.querySelector("input");
    const last = frames.length - 1;
    let shown = [];
    let speed = 1;
    let timer = null;

    function show(index) {
      const [number, caption, codes] = frames[index];
      codes.forEach((code, slot) => {
        if (code !== shown[slot]) slots[slot].innerHTML = tiles[code];
      });
      shown = codes;
      scrubber.value = index;
      part("caption").textContent = caption;
      part("count").textContent = `${number} / ${frames[last][0]}`;
    }

    function setPlaying(playing) {
      clearInterval(timer);
      timer = playing ? setInterval(advance, 1000 / fps / speed) : null;
      part("play").textContent = playing ? "Pause" : "Play";
    }

    function advance() {
      show(Math.min(scrubber.valueAsNumber + 1, last));
      if (scrubber.valueAsNumber === last || !root.isConnected) setPlaying(false);
    }

    function step(count) {
      setPlaying(false);
      scrubber.stepUp(count);
      show(scrubber.valueAsNumber);
    }

    part("play").onclick = () => {
      if (!timer && scrubber.valueAsNumber === last) show(0);
      setPlaying(!timer);
    };
    part("speed").onclick = () => {
      speed = speed < 16 ? speed * 2 : 1;
      part("speed").textContent = `${speed}\u00d7`;
      setPlaying(Boolean(timer));
    };
    part("back").onclick = () => step(-1);
    part("on").onclick = () => step(1);
    scrubber.oninput = () => step(0);
    scrubber.onkeydown = (event) => {
      // A notebook has its own use for these keys.
      if (/^(Arrow|Page|Home|End)/.test(event.key)) event.stopPropagation();
    };

    root.started = true;
    show(0);
  }
}
