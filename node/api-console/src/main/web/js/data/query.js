// The Query tab.

import { call, decode } from "../api.js";
import { containerName } from "../format.js";
import { button, select } from "../ui/controls.js";
import { h, show } from "../ui/dom.js";
import { Editor } from "../ui/editor.js";
import { emptyState } from "../ui/notices.js";
import { Pager } from "./pager.js";
import { queryCost, rowsAsJson, rowsAsTable } from "./results.js";

/** Each container's query, kept while the user looks at other things. @type {Map<string, string>} */
const drafts = new Map();

/** @type {import("./view.js").Tab} */
export function showQuery(root, { target, signal }) {
  // Before the editor is made, since that is destroyed on the same signal.
  signal.addEventListener("abort", () => drafts.set(containerName(target), editor.text));
  const run = button("Run", runQuery, { class: "primary", title: "Ctrl+Enter" });
  const editor = new Editor({ language: "sql", label: "Query", signal, onSubmit: () => run.click() });
  const size = select(
    ["10", "100", "1000"].map((rows) => [rows, `${rows} rows a page`]),
    "100",
    { "aria-label": "Page size" },
  );
  const layout = select(["Table", "JSON"], "Table", { class: "push", "aria-label": "Show rows as", onchange: draw });
  const results = h(
    "div",
    { class: "results" },
    emptyState("Nothing has been run yet", "Press Run, or Ctrl+Enter in the editor."),
  );
  /** @type {ApiResponse | undefined} */
  let page;
  let plan = "";
  const pager = new Pager((next) => {
    page = next;
    draw();
  });

  function draw() {
    if (!page) return;
    const rows = page.items.map(decode);
    const shown = layout.value === "Table" ? rowsAsTable(rows) : rowsAsJson(rows);
    show(
      results,
      h(
        "div",
        { class: "scroll rows", tabindex: 0, role: "region", "aria-label": "Rows" },
        rows.length > 0
          ? shown
          : emptyState(
              "No rows",
              page.continuation ? "A later page may have some." : "Nothing more matches the query.",
            ),
      ),
      h("aside", { class: "scroll cost", tabindex: 0, "aria-label": "Cost and plan" }, queryCost(page, plan)),
    );
  }

  async function runQuery() {
    const [text, maxItems] = [editor.text, Number(size.value)];
    editor.clearError();
    try {
      plan = decode((await call({ target, query: { text, mode: "EXPLAIN" } })).body);
      await pager.start((continuation) => ({ target, query: { text, scope: { page: { maxItems, continuation } } } }));
    } catch (error) {
      page = undefined;
      pager.clear();
      show(results);
      editor.showError(error);
    }
  }

  editor.open(drafts.get(containerName(target)) ?? "SELECT * FROM c");
  show(
    root,
    h(
      "div",
      { class: "sheet query" },
      editor.element,
      editor.problem,
      h("div", { class: "row" }, run, size, layout, pager.element),
      results,
    ),
  );
}
