// The Scripts tab: stored procedures, triggers and user-defined functions.

import { call, encode, list, parse } from "../api.js";
import { button, select } from "../ui/controls.js";
import { askToDelete } from "../ui/dialog.js";
import { h, render, show } from "../ui/dom.js";
import { Editor } from "../ui/editor.js";
import { emptyState, toast } from "../ui/notices.js";
import { guard, mayDiscard } from "../ui/unsaved.js";
import { askToRun } from "./run-dialog.js";

const KINDS = [
  {
    kind: "PROCEDURE",
    noun: "stored procedure",
    sample: "function greet(name) {\n  getContext().getResponse().setBody('Hello, ' + name);\n}\n",
  },
  {
    kind: "TRIGGER",
    noun: "trigger",
    sample:
      "function stamp() {\n  const request = getContext().getRequest();\n  request.setBody({ ...request.getBody(), checked: true });\n}\n",
  },
  { kind: "FUNCTION", noun: "function", sample: "function double(n) {\n  return 2 * n;\n}\n" },
];

/** @typedef {(typeof KINDS)[number]} Kind */

/** @type {import("./view.js").Tab} */
export async function showScripts(root, scope) {
  const { target, signal } = scope;
  const [entries, sheet] = [h("div", { class: "scroll" }), h("div", { class: "sheet" })];
  const editor = new Editor({
    language: "javascript",
    label: "Script",
    signal,
    onSubmit: () => sheet.querySelector("form")?.requestSubmit(),
  });
  /** @type {Resource[][]} */
  let scripts = [];

  async function reload() {
    scripts = await Promise.all(
      KINDS.map(({ kind }) => list((page) => ({ target, script: { kind, operation: { kind: "LIST", page } } }))),
    );
  }

  /** @param {Resource} [open] */
  function drawList(open) {
    const groups = KINDS.map((kind, index) => {
      /** @param {Resource} [script] */
      const choose = async (script) => (await mayDiscard()) && edit(kind, script);
      const rows = scripts[index].map((script) =>
        button(script.id, () => choose(script), {
          class: "entry",
          "aria-current": script._rid === open?._rid && "true",
        }),
      );
      const add = button("New", () => choose(), { class: "text push", "aria-label": `New ${kind.noun}` });
      return h(
        "div",
        { class: "group" },
        h("div", { class: "row" }, h("h3", {}, `${kind.noun}s`), add),
        rows.length > 0 ? rows : h("small", { class: "muted" }, "None yet"),
      );
    });
    render(entries, groups);
  }

  /** @param {Kind} kind @param {Resource} [script] absent for a new one */
  function edit(kind, script) {
    const id = h("input", {
      required: true,
      placeholder: `Name of the ${kind.noun}`,
      "aria-label": "Name",
      value: script?.id,
      readonly: Boolean(script),
    });
    const when = select(["Pre", "Post"], script?.triggerType, { "aria-label": "When it runs" });
    const on = select(["All", "Create", "Replace", "Upsert", "Update", "Delete"], script?.triggerOperation, {
      "aria-label": "Operation",
    });
    const isTrigger = kind.kind === "TRIGGER";
    /** @param {object} operation */
    const send = (operation) =>
      call({
        target,
        script: { kind: kind.kind, id: script?.id, operation: { ...operation, ifMatch: script?._etag } },
      });

    /** @param {Event} event */
    async function onsubmit(event) {
      event.preventDefault();
      const definition = {
        id: id.value,
        body: editor.text,
        ...(isTrigger && { triggerType: when.value, triggerOperation: on.value }),
      };
      try {
        const saved = await send({ kind: script ? "REPLACE" : "CREATE", body: encode(JSON.stringify(definition)) });
        await reload();
        edit(kind, parse(saved.body));
        editor.focus();
        toast("good", `The ${kind.noun} is saved.`);
      } catch (error) {
        editor.showError(error);
      }
    }

    async function remove() {
      if (
        await askToDelete(`Delete this ${kind.noun}?`, `Requests that name ${script?.id} will fail.`, () =>
          send({ kind: "DELETE" }),
        )
      ) {
        await reload();
        close();
      }
    }

    const controls = [
      id,
      isTrigger && [when, on],
      h("button", { class: "primary push" }, "Save"),
      script && kind.kind === "PROCEDURE" && button("Run…", () => askToRun(scope, script.id)),
      script && button("Delete…", remove),
    ];
    show(sheet, h("form", { class: "row", onsubmit }, controls), editor.element, editor.problem);
    editor.open(script?.body ?? kind.sample);
    drawList(script);
    if (!script) id.focus();
  }

  function close() {
    show(
      sheet,
      emptyState(
        "No script is open",
        "Scripts are JavaScript that runs inside the database. Choose one, or make a new one.",
      ),
    );
    drawList();
  }

  await reload();
  close();
  guard(editor);
  show(root, h("div", { class: "split" }, h("div", { class: "list" }, entries), sheet));
}
