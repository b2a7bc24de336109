// The Conflicts tab: writes that were lost, to apply again or to dismiss.

import { call, encode, parse } from "../api.js";
import { date } from "../format.js";
import { pretty, without } from "../json-text.js";
import { button } from "../ui/controls.js";
import { ask, askToDelete } from "../ui/dialog.js";
import { h, render, show } from "../ui/dom.js";
import { badge, emptyState } from "../ui/notices.js";
import { SYSTEM_PROPERTIES } from "./item-editor.js";
import { keyValuesOf, partitionKey } from "./keys.js";
import { Pager } from "./pager.js";

const PAGE_ITEMS = 50;

/** @type {import("./view.js").Tab} */
export async function showConflicts(root, { target, keyPaths }) {
  const [entries, sheet] = [h("ul", { class: "scroll", "aria-label": "Conflicts" }), h("div", { class: "sheet" })];
  /** @type {Resource[]} */
  let conflicts = [];
  const pager = new Pager((page) => {
    conflicts = page.items.map(parse);
    if (conflicts.length > 0) open(conflicts[0]);
    else for (const part of [entries, sheet]) show(part);
  });

  async function start() {
    await pager.start((continuation) => ({
      target,
      conflict: { list: { page: { maxItems: PAGE_ITEMS, continuation } } },
    }));
    show(
      root,
      conflicts.length > 0
        ? h("div", { class: "split" }, h("div", { class: "list" }, entries, pager.element), sheet)
        : emptyState(
            "No conflicts",
            "Writes that lost to a failover, or to a write in another region, appear here.",
            button("Look again", start),
          ),
    );
  }

  /** @param {Resource} conflict */
  function open(conflict) {
    const rows = conflicts.map((each) => {
      const label = [h("span", {}, JSON.parse(each.content).id), h("small", { class: "muted" }, each.operationType)];
      return h(
        "li",
        {},
        button(label, () => open(each), { class: "entry", "aria-current": each === conflict && "true" }),
      );
    });
    render(entries, rows);

    const item = JSON.parse(conflict.content);
    const dismiss = () => call({ target, conflict: { delete: conflict.id } });
    const writeItem =
      conflict.operationType === "delete"
        ? { kind: "DELETE", id: item.id, key: partitionKey(keyValuesOf(item, keyPaths)) }
        : { kind: "UPSERT", body: encode(conflict.content) };
    const askToApply = async () => {
      const body = h(
        "p",
        {},
        `Whatever ${item.id} holds now will be ${writeItem.kind === "DELETE" ? "deleted" : "replaced by this version"}.`,
      );
      const act = () => call({ target, writeItem }).then(dismiss);
      if (await ask({ title: "Apply this write again?", body, verb: "Apply", danger: true, act })) await start();
    };
    const askToDismiss = async () => {
      if (await askToDelete("Dismiss this conflict?", "This is the last copy of the lost write.", dismiss))
        await start();
    };
    show(
      sheet,
      h(
        "div",
        { class: "row" },
        h("h3", {}, item.id),
        badge("warn", `lost ${conflict.operationType}`),
        conflict.settled && badge("plain", "settled by the policy"),
        button("Apply again…", askToApply, { class: "push" }),
        button("Dismiss…", askToDismiss),
      ),
      h("pre", { class: "scroll", tabindex: 0 }, pretty(without(conflict.content, SYSTEM_PROPERTIES))),
      h("small", { class: "muted" }, `Written ${date(conflict._ts)}`),
    );
  }

  await start();
}
