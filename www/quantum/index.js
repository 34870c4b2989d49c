// The quantum circuit: sliders for its angles, and a climb along the gradient.
import { element } from "../lib/dom.js";
import { entropiesAt, slopesAt } from "./circuit.js";
import { angleName, diagram, plot } from "./drawings.js";

const TURN = 2 * Math.PI;
const FIRST_ANGLES = [0.9, 0.6, 0.5, 1.1, 0.4, 0.8, 2.2, 0.3];
const SAMPLES = 64;
const [RATE, MOST_STEPS, LEVEL_SLOPE] = [0.4, 300, 2e-3];

export function mount(section, refresh) {
  const controls = section.querySelector("form").elements;
  let [chosen, stepsLeft] = [0, 0];

  const sliders = FIRST_ANGLES.map((value, angle) => {
    const slider = element("input", { type: "range", min: 0, max: TURN, step: "any" });
    slider.value = value;
    slider.oninput = () => ([chosen, stepsLeft] = [angle, 0]);
    section.querySelector(".fields").append(element("label", {}, angleName(angle), slider));
    return slider;
  });
  const angles = () => sliders.map((slider) => slider.valueAsNumber);

  controls.optimise.addEventListener("click", () => {
    stepsLeft = stepsLeft > 0 ? 0 : MOST_STEPS;
    refresh();
  });
  controls.shuffle.addEventListener("click", () => {
    for (const slider of sliders) slider.value = TURN * Math.random();
    refresh();
  });

  async function climb() {
    const slopes = await slopesAt(angles());
    if (stepsLeft === 0) return;
    for (const [at, slider] of sliders.entries()) slider.value = (slider.valueAsNumber + RATE * slopes[at] + TURN) % TURN;
    stepsLeft = Math.hypot(...slopes) < LEVEL_SLOPE ? 0 : stepsLeft - 1;
    await new Promise(requestAnimationFrame);
    refresh();
  }

  return {
    async update() {
      controls.optimise.textContent = stepsLeft > 0 ? "Stop" : "Maximise by grad";
      if (stepsLeft > 0) await climb();
      const [now, varied] = [angles(), chosen];
      const sweep = Array.from({ length: SAMPLES + 1 }, (_, at) => now.with(varied, (TURN * at) / SAMPLES));
      const [entropy, ...curve] = await entropiesAt([now, ...sweep]);
      controls.entropy.value = Math.abs(entropy).toFixed(4);
      section.querySelector(".circuit").replaceChildren(...diagram(varied));
      section.querySelector(".plot").replaceChildren(...plot(curve, varied, now[varied], entropy));
    },
    leave: () => (stepsLeft = 0),
  };
}
