// Addresses are #/view?name=value, so that every place can be bookmarked.

import { mayDiscard } from "./ui/unsaved.js";

/** @param {string} view @param {Record<string, string>} [params] */
export function link(view, params) {
  return params ? `#/${view}?${new URLSearchParams(params)}` : `#/${view}`;
}

/** Opens a place, afresh if it is the present one. @param {string} address */
export function go(address) {
  if (location.hash === address) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = address;
}

/**
 * Calls `open` now and whenever the address changes, with a signal that is aborted on leaving.
 * @param {AbortSignal} signal
 * @param {(view: string, params: URLSearchParams, signal: AbortSignal) => void} open
 */
export function route(signal, open) {
  let visit = new AbortController();
  let shown = location.hash;
  const enter = () => {
    visit.abort();
    visit = new AbortController();
    shown = location.hash;
    const [view, query] = shown.slice(2).split("?");
    open(view, new URLSearchParams(query), AbortSignal.any([signal, visit.signal]));
  };
  const onChange = async () => {
    if (await mayDiscard()) enter();
    else history.replaceState(null, "", shown);
  };
  addEventListener("hashchange", onChange, { signal });
  enter();
}
