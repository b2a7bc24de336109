// The Items tab: a page of ids, and the editor.

import { parse } from "../api.js";
import { button } from "../ui/controls.js";
import { h, render, show } from "../ui/dom.js";
import { failure } from "../ui/notices.js";
import { ItemEditor } from "./item-editor.js";
import { namesOf } from "./keys.js";
import { Pager } from "./pager.js";

const PAGE_ITEMS = 50;

/** @type {import("./view.js").Tab} */
export async function showItems(root, scope) {
  const { target, keyPaths } = scope;
  const filter = h("input", { type: "search", placeholder: 'Filter, such as c.id = "a"', "aria-label": "Filter" });
  const entries = h("ul", { class: "scroll", "aria-label": "Items" });
  /** @type {import("./item-editor.js").Address[]} */
  let addresses = [];

  const pager = new Pager((page) => {
    addresses = page.items
      .map(parse)
      .map((row) => ({ id: row.id, key: keyPaths.map((_, level) => row[`key${level}`]) }));
    draw();
  });
  const editor = new ItemEditor(scope, draw, () => pager.reload());

  function draw() {
    const rows = addresses.map((address) => {
      const key = keyPaths.join() !== "/id" && address.key.map((value) => JSON.stringify(value) ?? "none").join(", ");
      const label = [h("span", {}, address.id), h("small", { class: "muted" }, key)];
      return h(
        "li",
        {},
        button(label, () => editor.open(address), { class: "entry", "aria-current": editor.isOpen(address) && "true" }),
      );
    });
    const none = filter.value.trim() ? "No item matches the filter." : "This container has no items yet.";
    render(entries, rows.length > 0 ? rows : h("li", { class: "empty muted" }, none));
  }

  function search() {
    const keys = keyPaths.map(
      (path, level) =>
        `c${namesOf(path)
          .map((name) => `[${JSON.stringify(name)}]`)
          .join("")} AS key${level}`,
    );
    const condition = filter.value.trim().replace(/^where\s+/i, "");
    const text = `SELECT c.id, ${keys.join(", ")} FROM c${condition && ` WHERE\n${condition}`}`;
    return pager.start((continuation) => ({
      target,
      query: { text, scope: { page: { maxItems: PAGE_ITEMS, continuation } } },
    }));
  }

  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    // The filter is the query's second line.
    search().catch((error) => show(entries, h("li", {}, failure(error.message.replace("line 2, ", "")))));
  }

  await search();
  const form = h(
    "form",
    { class: "row", role: "search", onsubmit },
    filter,
    button("New item", () => editor.create()),
  );
  show(root, h("div", { class: "split" }, h("div", { class: "list" }, form, entries, pager.element), editor.element));
  if (addresses.length > 0) await editor.open(addresses[0]);
}
