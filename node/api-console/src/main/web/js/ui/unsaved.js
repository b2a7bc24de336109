// Keeps an edit from being lost by moving on.

import { ask } from "./dialog.js";
import { h } from "./dom.js";

/** @type {WeakMap<Element, import("./editor.js").Editor>} */
const guarded = new WeakMap();

/** Guards an editor for as long as it is on the page. @param {import("./editor.js").Editor} editor */
export function guard(editor) {
  guarded.set(editor.element, editor);
}

export async function mayDiscard() {
  if (!hasChanges()) return true;
  const body = h("p", {}, "Your changes in the editor have not been saved.");
  return ask({ title: "Discard your changes?", body, verb: "Discard", danger: true });
}

function hasChanges() {
  return [...document.querySelectorAll(".editor")].some((element) => guarded.get(element)?.isChanged());
}

addEventListener("beforeunload", (event) => hasChanges() && event.preventDefault());
