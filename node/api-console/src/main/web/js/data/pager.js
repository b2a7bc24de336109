// Walks forwards and back through the pages of a query or a feed.

import { call } from "../api.js";
import { number } from "../format.js";
import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";

/** A page may be empty without being the last. This many such are skipped at one go. */
const MAX_EMPTY_PAGES = 64;

export class Pager {
  #label = h("small", { class: "muted", "aria-live": "polite" });
  #back = button("‹", () => this.#open(this.#starts.slice(0, -1)), { "aria-label": "Previous page", disabled: true });
  #forward = button("›", () => this.#open([...this.#starts, this.#next]), {
    "aria-label": "Next page",
    disabled: true,
  });
  element = h("div", { class: "row pager" }, this.#label, this.#back, this.#forward);

  #onPage;
  /** @type {(continuation: string) => ApiRequest} */
  #requestFor = () => ({});
  /** Where the open page and each before it begin. */
  #starts = [{ continuation: "", skipped: 0 }];
  #next = this.#starts[0];
  #turns = 0;

  /** @param {(page: ApiResponse) => void} onPage */
  constructor(onPage) {
    this.#onPage = onPage;
  }

  /** @param {(continuation: string) => ApiRequest} requestFor */
  start(requestFor) {
    this.#requestFor = requestFor;
    this.clear();
    return this.#open([{ continuation: "", skipped: 0 }]);
  }

  clear() {
    this.#turns++;
    this.#back.disabled = this.#forward.disabled = true;
    this.#label.textContent = "";
  }

  reload() {
    return this.#open(this.#starts);
  }

  /** @param {{continuation: string, skipped: number}[]} starts */
  async #open(starts) {
    const turn = ++this.#turns;
    const requestFor = this.#requestFor;
    const { continuation, skipped } = starts[starts.length - 1];
    let page = await call(requestFor(continuation));
    for (let empty = 0; page.items.length === 0 && page.continuation && empty < MAX_EMPTY_PAGES; empty++) {
      const following = await call(requestFor(page.continuation));
      page = { ...following, requestCharge: page.requestCharge + following.requestCharge };
    }
    if (turn !== this.#turns) return;
    this.#starts = starts;
    this.#next = { continuation: page.continuation, skipped: skipped + page.items.length };
    this.#back.disabled = starts.length === 1;
    this.#forward.disabled = !page.continuation;
    const range = page.items.length > 0 ? `${number(skipped + 1)}–${number(this.#next.skipped)}` : "None";
    this.#label.textContent = `${range}${page.continuation ? ", and more" : ""}`;
    this.#onPage(page);
  }
}
