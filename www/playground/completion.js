// Completes ndweb's names. The library says which there are, and the reference what they mean.
import { completionPath, scopeCompletionSource } from "@codemirror/lang-javascript";
import * as nd from "ndweb/polynomial";

const HELPERS = [
  { label: "nd", detail: " ndweb" },
  { label: "show", detail: "(...values)", info: "Shows any values. A matrix also gets a heat map." },
  { label: "plot", detail: "(x, y, { title, labels })", info: "Draws y, or each of its columns, as a line. x may be left out." },
  { label: "imshow", detail: "(image)", info: "Draws a matrix as a heat map, or an array with 3 or 4 channels last as a picture." },
];

const namesOf = (object) => (object === Object.prototype ? [] : [...Object.getOwnPropertyNames(object), ...namesOf(Object.getPrototypeOf(object))]);

export function completions(reference) {
  const entries = new Map(reference.map((entry) => [entry.name, entry]));
  const inLibrary = scopeCompletionSource({ nd });

  function described(owner, label) {
    const entry = entries.get(`${owner}.${label.replace(/Sync$/, "")}`);
    return { label, detail: entry?.signature.match(/\(.*\)/)?.[0], info: entry?.text };
  }

  /** Most methods are functions too, with the array first, and the reference lists only that form. */
  function method(label) {
    const [own, borrowed] = [described("NDArray", label), described("nd", label)];
    return own.info ? own : { ...borrowed, detail: borrowed.detail?.replace(/^\(\w+(, )?/, "(") };
  }
  const methods = namesOf(nd.NDArray.prototype).filter((name) => /^(?!constructor)[a-z]/i.test(name)).map(method);

  function optionsAt(context, path) {
    if (path.length === 0) return HELPERS;
    if (path[0] === "nd") return inLibrary(context)?.options.map(({ label }) => described(path.join("."), label)) ?? [];
    // Nothing says what a variable holds, and most hold arrays. `Math` and its kin do not.
    return /^([A-Z][a-z]|console$|JSON$)/.test(path[0]) ? [] : methods;
  }

  return (context) => {
    const afterCall = context.matchBefore(/[)\]]\.\w*/);
    const place = afterCall ? { path: [""], name: afterCall.text.slice(2) } : completionPath(context);
    return place && { from: context.pos - place.name.length, options: optionsAt(context, place.path), validFor: /^\w*$/ };
  };
}
