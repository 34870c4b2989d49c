// The live simulation: its frame loop, its buttons and the pointer.
import * as nd from "ndweb";
import { showError, withOptions } from "../lib/dom.js";
import { HEIGHT, PATTERNS, STEPS_PER_FRAME, WIDTH, newDish, pixels, step, stepShader, stir } from "./reaction.js";
import { gpuInUse, newScreen } from "./screen.js";

const nextFrame = () => new Promise(requestAnimationFrame);

/** Gives a function to call at each frame, which reports the rate twice a second. */
function frameCounter(report) {
  let [frames, since] = [0, performance.now()];
  return () => {
    const elapsed = performance.now() - since;
    frames++;
    if (elapsed < 500) return;
    report((1000 * frames) / elapsed);
    [frames, since] = [0, performance.now()];
  };
}

export function mount(section, refresh) {
  const controls = section.querySelector("form").elements;
  const frame = section.querySelector(".dish");
  let isPlaying = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  let [dish, screen, loop] = [];

  function replaceDish(next) {
    Object.values(dish ?? {}).forEach((array) => array.dispose());
    dish = next;
  }

  function advance() {
    for (let i = 0; i < STEPS_PER_FRAME; i++) replaceDish(step(dish, ...PATTERNS[controls.pattern.value]));
  }

  async function draw() {
    const before = nd.stats();
    await nd.scope(() => screen.show(pixels(dish)));
    const reads = nd.stats().readbacks - before.readbacks;
    controls.route.value =
      `${WIDTH} x ${HEIGHT} cells, ${STEPS_PER_FRAME} steps a frame, ` +
      (screen.gpu ? `drawn from the GPU's buffer with ${reads} read-backs` : "drawn from the CPU");
  }

  async function play() {
    const count = frameCounter((rate) => (controls.rate.value = rate.toFixed(rate < 10 ? 1 : 0)));
    while (isPlaying && !section.hidden) {
      advance();
      await Promise.all([draw(), nextFrame()]);
      count();
    }
  }

  function addDrop(y, x) {
    replaceDish(nd.scope(() => stir(dish, Float32Array.of(y, x))));
    if (!loop) refresh();
  }

  function followPointer({ buttons, clientX, clientY }) {
    if (buttons !== 1) return;
    const { top, left, width, height } = screen.canvas.getBoundingClientRect();
    addDrop(Math.floor(((clientY - top) / height) * HEIGHT), Math.floor(((clientX - left) / width) * WIDTH));
  }

  const actions = {
    play: () => (isPlaying = !isPlaying),
    step: advance,
    drop: () => addDrop(HEIGHT * Math.random(), WIDTH * Math.random()),
    clear: () => replaceDish(newDish("")),
  };
  for (const [name, action] of Object.entries(actions)) {
    controls[name].addEventListener("click", () => {
      action();
      refresh();
    });
  }
  frame.addEventListener("pointerdown", followPointer);
  frame.addEventListener("pointermove", followPointer);
  withOptions(controls.pattern, Object.keys(PATTERNS));
  section.querySelector("pre").textContent = stepShader();

  return {
    async update() {
      if (!screen || screen.gpu !== gpuInUse()) {
        screen = newScreen(WIDTH, HEIGHT);
        frame.replaceChildren(screen.canvas);
        replaceDish(newDish("ndweb"));
      }
      controls.play.textContent = isPlaying ? "Pause" : "Play";
      if (!isPlaying) await loop;
      if (loop) return;
      await draw();
      if (isPlaying) loop = play().catch(showError).finally(() => (loop = undefined));
    },
  };
}
