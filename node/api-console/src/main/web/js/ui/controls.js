// Buttons, fields, forms, cards and tables.

import { h, show } from "./dom.js";
import { failure, messageOf, toast } from "./notices.js";

/**
 * A button that is busy until its action ends, and shows the action's error.
 * @param {Child} label @param {() => unknown} action @param {import("./dom.js").Attributes} [attributes]
 */
export function button(label, action, attributes = {}) {
  /** @param {Event} event */
  const onclick = (event) =>
    whileBusy(/** @type {Element} */ (event.currentTarget), action).catch((error) => toast("bad", messageOf(error)));
  return h("button", { type: "button", onclick, ...attributes }, label);
}

/** @param {string} label @param {HTMLElement} control @param {Child} [hint] */
export function field(label, control, hint) {
  return h("label", { class: "field" }, h("span", {}, label), control, hint && h("small", { class: "muted" }, hint));
}

/**
 * @param {(string | [string, string])[]} options each a value, or a value and its label
 * @param {string} [chosen] @param {import("./dom.js").Attributes} [attributes]
 */
export function select(options, chosen, attributes = {}) {
  return h("select", attributes, optionsOf(options, chosen));
}

/** @param {(string | [string, string])[]} options @param {string} [chosen] */
export function optionsOf(options, chosen) {
  return options.map((option) => {
    const [value, label] = Array.isArray(option) ? option : [option, option];
    return h("option", { value, selected: value === chosen }, label);
  });
}

/** Shows what `submit` throws above its buttons. @param {Child} fields @param {Child} buttons @param {() => unknown} submit */
export function form(fields, buttons, submit) {
  const problem = h("div", {});
  /** @param {SubmitEvent} event */
  const onsubmit = (event) => {
    event.preventDefault();
    show(problem);
    whileBusy(event.submitter ?? problem, submit).catch((error) => show(problem, failure(error)));
  };
  return h("form", { class: "stack", onsubmit }, fields, problem, h("div", { class: "row actions" }, buttons));
}

/** @param {string} name its class @param {Child} title @param {Child} extras beside the title @param {...Child} body */
export function card(name, title, extras, ...body) {
  return h("section", { class: `card ${name}` }, h("header", { class: "row" }, h("h2", {}, title), extras), body);
}

/** @param {string} label @param {Child} value @param {Child} [detail] */
export function stat(label, value, detail) {
  return h(
    "div",
    { class: "stat" },
    h("span", { class: "muted" }, label),
    h("strong", {}, value),
    detail && h("small", { class: "muted" }, detail),
  );
}

/** @param {number} share from 0 to 1 @param {import("./notices.js").Tone} tone */
export function meter(share, tone) {
  return h("span", { class: `meter ${tone}`, vars: { share: Math.min(1, share).toFixed(3) } });
}

/** @param {Child[]} headings @param {Child} rows @param {import("./dom.js").Attributes} [attributes] */
export function table(headings, rows, attributes = {}) {
  const head = headings.map((heading) => h("th", { scope: "col" }, heading));
  return h("table", attributes, h("thead", {}, h("tr", {}, head)), h("tbody", {}, rows));
}

/** @type {WeakSet<Element>} */
const busy = new WeakSet();

/** Does not disable the control, which would take the focus from it. @param {Element} control @param {() => unknown} action */
async function whileBusy(control, action) {
  if (busy.has(control)) return;
  busy.add(control);
  control.setAttribute("aria-busy", "true");
  try {
    await action();
  } finally {
    busy.delete(control);
    control.removeAttribute("aria-busy");
  }
}
