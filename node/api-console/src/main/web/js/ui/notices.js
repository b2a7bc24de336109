// Ways of telling the user something: badges, notices, toasts, and empty and failed states.

import { h, show } from "./dom.js";

/** @typedef {"good" | "warn" | "bad" | "info" | "plain"} Tone */

const MAX_TOASTS = 3;

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {Tone} tone @param {Child} text */
export function badge(tone, text) {
  return h("span", { class: `badge ${tone}` }, text);
}

/** @param {Tone} tone @param {Child} text @param {...Child} actions */
export function notice(tone, text, ...actions) {
  return h("div", { class: `notice ${tone}`, role: tone === "bad" && "alert" }, h("span", {}, text), actions);
}

/** @param {unknown} error */
export function failure(error) {
  return notice("bad", messageOf(error));
}

/** @param {string} title @param {Child} advice @param {...Child} actions */
export function emptyState(title, advice, ...actions) {
  return h("div", { class: "empty" }, h("h2", {}, title), h("p", { class: "muted" }, advice), actions);
}

/** @param {Tone} tone @param {string} text */
export function toast(tone, text) {
  const area = /** @type {HTMLElement} */ (document.getElementById("toasts"));
  const element = notice(tone, text);
  area.append(element);
  if (area.childElementCount > MAX_TOASTS) area.firstElementChild?.remove();
  setTimeout(() => element.remove(), tone === "bad" ? 10_000 : 3_000);
}

/**
 * Has `fill` put something in `root`, which says meanwhile that it is loading, and offers another
 * try if that fails.
 * @param {HTMLElement} root @param {() => unknown} fill
 */
export async function load(root, fill) {
  show(root, h("p", { class: "empty muted loading" }, "Loading…"));
  try {
    await fill();
  } catch (error) {
    const again = h("button", { onclick: () => load(root, fill) }, "Try again");
    show(root, emptyState("This could not be loaded", messageOf(error), again));
  }
}
