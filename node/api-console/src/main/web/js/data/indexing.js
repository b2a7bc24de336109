// The Indexing tab: edits the policy, and follows the rebuild.

import { call, decode, encode } from "../api.js";
import { isJson, members, pretty, without } from "../json-text.js";
import { every } from "../poll.js";
import { button, meter } from "../ui/controls.js";
import { h, render, show } from "../ui/dom.js";
import { Editor } from "../ui/editor.js";
import { badge, messageOf, toast } from "../ui/notices.js";
import { guard } from "../ui/unsaved.js";

const POLL_MILLIS = 1000;

/** @type {import("./view.js").Tab} */
export async function showIndexing(root, { target, signal }) {
  let container = await call({ target, container: { kind: "READ" } });
  const save = button("Save", savePolicy, { class: "primary push", title: "Ctrl+Enter" });
  const editor = new Editor({ language: "json", label: "Indexing policy", signal, onSubmit: () => save.click() });
  const progress = h("span", { class: "row" });
  let rebuilding = true;

  function openPolicy() {
    const [, policy = "{}"] = members(decode(container.body)).find(([name]) => name === '"indexingPolicy"') ?? [];
    editor.open(pretty(policy));
  }

  async function savePolicy() {
    // The policy starts the definition, so that the server's line numbers are the editor's.
    const rest = without(decode(container.body), ["indexingPolicy"]).slice(1);
    const body = encode(isJson(editor.text) ? `{"indexingPolicy":${editor.text},${rest}` : editor.text);
    try {
      container = await call({ target, container: { kind: "REPLACE", body, ifMatch: container.etag } });
    } catch (error) {
      return editor.showError(error);
    }
    openPolicy();
    rebuilding = true;
    toast("good", "The policy is saved.");
  }

  async function showProgress() {
    try {
      const { indexProgress = 0 } = await call({ target, container: { kind: "READ", withIndexProgress: true } });
      rebuilding = indexProgress < 100;
      render(
        progress,
        rebuilding
          ? [badge("warn", `rebuilding, ${indexProgress}%`), meter(indexProgress / 100, "info")]
          : badge("good", "up to date"),
      );
    } catch (error) {
      render(progress, badge("bad", messageOf(error)));
    }
  }

  openPolicy();
  guard(editor);
  const hint = h(
    "small",
    { class: "muted" },
    "Items are reindexed between other writes. Queries may be slower meanwhile, but are never wrong.",
  );
  show(
    root,
    h(
      "div",
      { class: "sheet" },
      h("div", { class: "row" }, h("h3", {}, "Indexing policy"), progress, save),
      editor.element,
      editor.problem,
      hint,
    ),
  );
  every(POLL_MILLIS, signal, () => rebuilding && showProgress());
}
