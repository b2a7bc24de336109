// Edits one item as text, and saves it only over the version that was read.

import { ApiError, call, decode, encode, parse } from "../api.js";
import { date, number } from "../format.js";
import { compact, isJson, pretty, without } from "../json-text.js";
import { button } from "../ui/controls.js";
import { askToDelete } from "../ui/dialog.js";
import { h, show } from "../ui/dom.js";
import { Editor } from "../ui/editor.js";
import { emptyState, notice, toast } from "../ui/notices.js";
import { guard, mayDiscard } from "../ui/unsaved.js";
import { blankItem, keyValuesOf, partitionKey } from "./keys.js";

/** @typedef {{id: string, key: unknown[]}} Address */

export const SYSTEM_PROPERTIES = ["_rid", "_self", "_etag", "_attachments", "_ts"];

export class ItemEditor {
  element = h("div", { class: "sheet" });
  #title = h("h3", {});
  #facts = h("small", { class: "muted" });
  #save = button("Save", () => this.#write(this.#item?.etag), { class: "primary push", title: "Ctrl+Enter" });
  #delete = button("Delete…", () => this.#askToDelete());
  #editor;
  #scope;
  #onOpen;
  #onWrite;
  /** Absent for a new item. @type {Address & {etag: string} | undefined} */
  #item;
  #opens = 0;

  /** @param {import("./view.js").Scope} scope @param {() => void} onOpen @param {() => Promise<void>} onWrite */
  constructor(scope, onOpen, onWrite) {
    this.#scope = scope;
    this.#onOpen = onOpen;
    this.#onWrite = onWrite;
    this.#editor = new Editor({
      language: "json",
      label: "Item",
      signal: scope.signal,
      onSubmit: () => this.#save.click(),
    });
    guard(this.#editor);
    this.#close();
  }

  /** @param {Address} address */
  isOpen({ id, key }) {
    return this.#item?.id === id && this.#item.key.every((value, level) => value === key[level]);
  }

  /** @param {Address} address */
  async open(address) {
    if (await mayDiscard()) await this.#load(address);
  }

  async create() {
    if (!(await mayDiscard())) return;
    this.#opens++;
    this.#describe(undefined);
    this.#edit(blankItem(this.#scope.keyPaths));
    this.#editor.focus();
  }

  /** @param {Address} address */
  async #load({ id, key }) {
    const opening = ++this.#opens;
    const response = await call({ target: this.#scope.target, readItem: { id, key: partitionKey(key) } });
    if (opening !== this.#opens) return;
    this.#describe(response);
    this.#edit(without(decode(response.body), SYSTEM_PROPERTIES));
  }

  /** @param {string} json */
  #edit(json) {
    const editor = this.#editor;
    if (!this.element.contains(editor.element)) {
      show(
        this.element,
        h("div", { class: "row" }, this.#title, this.#save, this.#delete),
        editor.element,
        editor.problem,
        this.#facts,
      );
    }
    editor.open(pretty(json));
  }

  /** @param {ApiResponse | undefined} response that holds the item */
  #describe(response) {
    const item = response && parse(response.body);
    this.#item = response && { id: item.id, key: keyValuesOf(item, this.#scope.keyPaths), etag: response.etag };
    this.#title.textContent = item?.id ?? "New item";
    this.#facts.textContent = response
      ? `ETag ${response.etag} · written ${date(item._ts)} · ${number(response.requestCharge)} RU in ${response.region}`
      : "Not saved yet";
    this.#delete.hidden = !response;
    this.#onOpen();
  }

  /** @param {string | undefined} ifMatch */
  async #write(ifMatch) {
    const [item, text, opening] = [this.#item, this.#editor.text, this.#opens];
    // Broken JSON goes as typed, so that the server's line and column are the editor's.
    const body = encode(isJson(text) ? compact(text) : text);
    const writeItem = item
      ? { kind: "REPLACE", id: item.id, key: partitionKey(item.key), ifMatch, body }
      : { kind: "CREATE", body };
    try {
      const response = await call({ target: this.#scope.target, writeItem });
      if (opening === this.#opens) {
        this.#editor.markSaved(text);
        this.#describe(response);
      }
    } catch (error) {
      if (opening !== this.#opens) throw error;
      if (item && error instanceof ApiError && error.status === 412) this.#offerChoice(item);
      else this.#editor.showError(error);
      return;
    }
    toast("good", "The item is saved.");
    await this.#onWrite();
  }

  /** @param {Address} item */
  #offerChoice(item) {
    const choice = notice(
      "bad",
      "Not saved: this item has changed since you opened it.",
      button("Load the new version", () => this.#load(item)),
      button("Overwrite it", () => this.#write("*")),
    );
    show(this.#editor.problem, choice);
  }

  async #askToDelete() {
    if (!this.#item) return;
    const { id, key, etag } = this.#item;
    const act = () =>
      call({ target: this.#scope.target, writeItem: { kind: "DELETE", id, key: partitionKey(key), ifMatch: etag } });
    if (await askToDelete("Delete this item?", `${id} will be deleted in every region.`, act)) {
      this.#close();
      await this.#onWrite();
    }
  }

  #close() {
    this.#item = undefined;
    show(this.element, emptyState("No item is open", "Choose one from the list, or make a new one."));
  }
}
