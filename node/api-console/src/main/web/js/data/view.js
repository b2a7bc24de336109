// The data explorer: databases and containers on the left, and the chosen container's tabs.

import { call, list, parse } from "../api.js";
import { link } from "../router.js";
import { button } from "../ui/controls.js";
import { h, show } from "../ui/dom.js";
import { emptyState, load } from "../ui/notices.js";
import { showConflicts } from "./conflicts.js";
import { showIndexing } from "./indexing.js";
import { showItems } from "./items.js";
import { showQuery } from "./query.js";
import { askToCreateContainer, askToDeleteContainer, askToDeleteDatabase } from "./resource-dialogs.js";
import { showScripts } from "./scripts.js";
import { showThroughput } from "./throughput.js";

/**
 * @typedef {{target: Target, keyPaths: string[], signal: AbortSignal}} Scope
 * @typedef {(root: HTMLElement, scope: Scope) => void | Promise<void>} Tab
 */

/** @type {[string, Tab][]} */
const TABS = [
  ["Items", showItems],
  ["Query", showQuery],
  ["Indexing", showIndexing],
  ["Throughput", showThroughput],
  ["Scripts", showScripts],
  ["Conflicts", showConflicts],
];

/** @type {View} */
export async function showData(root, params, signal) {
  const databases = await readCatalog();
  const create = () =>
    askToCreateContainer(
      databases.map(({ id }) => id),
      params.get("database"),
    );
  if (databases.length === 0) {
    const command = h("pre", {}, "./orrery import FILE --database D --container C --partition-key /id");
    const action = button("New container…", create, { class: "primary" });
    return show(root, emptyState("No data yet", "Create a container here, or load a file:", command, action));
  }

  const first = databases.flatMap(({ containers }) => containers)[0];
  const [database, container] = [params.get("database"), params.get("container")];
  const target = database && container ? { database, container } : first;
  const tab = TABS.find(([name]) => name === params.get("tab")) ?? TABS[0];
  const pane = h("section", { class: "card pane" });
  show(
    root,
    h(
      "nav",
      { class: "card tree", "aria-label": "Databases" },
      h(
        "header",
        { class: "row" },
        h("h2", {}, "Databases"),
        button("New…", create, { class: "push", "aria-label": "New container" }),
      ),
      h(
        "ul",
        { class: "scroll" },
        databases.map((each) => branch(each, target, tab[0])),
      ),
    ),
    pane,
  );
  if (target) load(pane, () => showContainer(pane, target, tab, signal));
  else
    show(
      pane,
      emptyState(
        "No containers yet",
        "Items are kept in containers.",
        button("New container…", create, { class: "primary" }),
      ),
    );
}

async function readCatalog() {
  const databases = await list((page) => ({ database: { kind: "LIST", page } }));
  return Promise.all(
    databases.map(async ({ id }) => {
      const containers = await list((page) => ({ target: { database: id }, container: { kind: "LIST", page } }));
      return { id, containers: containers.map((container) => ({ database: id, container: container.id })) };
    }),
  );
}

/** @param {{id: string, containers: Target[]}} database @param {Target | undefined} chosen @param {string} tab */
function branch({ id, containers }, chosen, tab) {
  const entries = containers.map((target) => {
    const current = target.database === chosen?.database && target.container === chosen.container;
    const attributes = { class: "entry", href: link("data", { ...target, tab }), "aria-current": current && "true" };
    return h("li", {}, h("a", attributes, target.container));
  });
  const remove = button("×", () => askToDeleteDatabase(id, containers.length), {
    class: "quiet push",
    "aria-label": `Delete the database ${id}`,
    title: "Delete this database",
  });
  return h("li", {}, h("div", { class: "row database" }, h("strong", { title: id }, id), remove), h("ul", {}, entries));
}

/** @param {HTMLElement} pane @param {Target} target @param {[string, Tab]} tab @param {AbortSignal} signal */
async function showContainer(pane, target, [chosen, showTab], signal) {
  const keyPaths = parse((await call({ target, container: { kind: "READ" } })).body).partitionKey.paths;
  const body = h("div", { class: "tab" });
  const tabs = TABS.map(([tab]) =>
    h("a", { href: link("data", { ...target, tab }), "aria-current": tab === chosen && "page" }, tab),
  );
  show(
    pane,
    h(
      "header",
      { class: "row" },
      h("h2", {}, h("span", { class: "muted" }, `${target.database} / `), target.container),
      h("small", { class: "muted" }, "partitioned by ", h("code", {}, keyPaths.join(", "))),
      h("a", { class: "button quiet push", href: link("partitions", { ...target }) }, "Partitions"),
      button("Delete container…", () => askToDeleteContainer(target), { class: "quiet" }),
    ),
    h("nav", { class: "tabs", "aria-label": "Parts of the container" }, tabs),
    body,
  );
  // Whoever came here by a link would otherwise have to tab through the whole tree again.
  if (document.activeElement?.tagName === "MAIN") tabs.find((tab) => tab.ariaCurrent)?.focus();
  await load(body, () => showTab(body, { target, keyPaths, signal }));
}
