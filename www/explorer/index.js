// The indexing explorer: a form of arguments, and grids that show where elements go.
import { copyOnClick, element, withOptions } from "../lib/dom.js";
import { OPERATIONS, callText, explore } from "./operations.js";

function field(name, value, isChoice) {
  const text = JSON.stringify(value).replaceAll(",", ", ").replaceAll("], ", "],\n ");
  const control = isChoice
    ? withOptions(element("select", { name }), value)
    : element("textarea", { name, value: text, rows: text.split("\n").length, spellcheck: false });
  return element("label", {}, name, control);
}

function parse(control) {
  if (control instanceof HTMLSelectElement) return control.value;
  try {
    return JSON.parse(control.value);
  } catch (cause) {
    throw new SyntaxError(`${control.name} must be JSON, such as 2, true or [[1, 2], [3, 4]]`, { cause });
  }
}

/** The last axis runs across, and all the others down. */
function grid({ name, shape, values }, cell) {
  const cells = element("div", { className: "grid" }, ...values.map(cell));
  cells.style.setProperty("--columns", shape.at(-1) || 1);
  const caption = element("figcaption", { className: "hint" }, `${name}, shape [${shape.join(", ")}]`);
  return element("figure", {}, caption, cells);
}

function coordinates(position, shape) {
  if (shape.length === 0) return [];
  return [...coordinates(Math.floor(position / shape.at(-1)), shape.slice(0, -1)), position % shape.at(-1)];
}

/** Arrow keys move among the cells, of which one at a time is in the order of tabbing. */
function moveFocus(event, cells, columns) {
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
  const next = cells[cells.indexOf(event.target) + step];
  if (!next) return;
  event.preventDefault();
  [event.target.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
}

function draw(section, { inputs, result, sources }) {
  const [sourceCells, resultCells] = [[], []];
  const inputOf = (source) => inputs.findLast(({ first }) => first <= source);
  function cell(tag, value, source) {
    const className = `cell from-${inputs.indexOf(inputOf(source))}`;
    return element(tag, { className }, typeof value === "object" ? `${value.re}${value.im < 0 ? "" : "+"}${value.im}j` : String(value));
  }
  function light(position) {
    const [source, input] = [sources[position], inputOf(sources[position])];
    for (const lit of section.querySelectorAll(".lit")) lit.classList.remove("lit");
    for (const lit of [resultCells[position], sourceCells[source]]) lit?.classList.add("lit");
    const place = (name, at, shape) => `${name}[${coordinates(at, shape).join(", ")}]`;
    const origin = input ? `comes from ${place(input.name, source - input.first, input.shape)}` : "is filled in";
    section.querySelector(".origin").textContent = `${place("result", position, result.shape)} ${origin}`;
  }
  function resultCell(value, position) {
    return (resultCells[position] = Object.assign(cell("button", value, sources[position]), {
      tabIndex: position === 0 ? 0 : -1,
      onpointerenter: () => light(position),
      onfocus: () => light(position),
      onkeydown: (event) => moveFocus(event, resultCells, result.shape.at(-1)),
    }));
  }
  const inputGrid = (input) =>
    grid(input, (value, at) => (sourceCells[input.first + at] = cell("span", value, input.first + at)));
  section.querySelector(".inputs").replaceChildren(...inputs.map(inputGrid));
  section.querySelector(".result").replaceChildren(grid({ name: "result", ...result }, resultCell));
  section.querySelector(".origin").textContent = "";
}

export function mount(section) {
  const controls = section.querySelector("form").elements;
  const code = section.querySelector("pre");
  withOptions(controls.operation, Object.keys(OPERATIONS));
  copyOnClick(section.querySelector(".copy"), () => code.textContent);
  let shown;

  return {
    async update() {
      const name = controls.operation.value;
      const { args, options = {} } = OPERATIONS[name];
      if (name !== shown) {
        section.querySelector(".fields").replaceChildren(
          ...Object.entries(args).map(([key, value]) => field(key, value, false)),
          ...Object.entries(options).map(([key, value]) => field(key, value, Array.isArray(value))),
        );
        shown = name;
      }
      const given = [args, options].map((defaults) =>
        Object.fromEntries(Object.keys(defaults).map((key) => [key, parse(controls[key])])),
      );
      draw(section, await explore(name, ...given));
      code.textContent = callText(name, ...given);
    },
  };
}
