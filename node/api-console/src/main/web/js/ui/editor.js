// A code editor that marks an error where the server says that it is.

import { h, show } from "./dom.js";
import { failure, messageOf } from "./notices.js";

/** Ace's extensions are not served. */
const NEEDING_EXTENSIONS = [
  "find",
  "replace",
  "gotoline",
  "showSettingsMenu",
  "openCommandPallete",
  "goToNextError",
  "goToPreviousError",
];

export class Editor {
  /** Holds the latest error. The owner places it, usually under `element`. */
  problem = h("div", {});
  element = h("div", { class: "editor" });
  #ace;
  #saved = "";
  #unmark = () => {};

  /**
   * @param {{language: "json" | "sql" | "javascript", label: string, signal: AbortSignal, onSubmit: () => void}} options
   *   Ctrl+Enter and Ctrl+S submit.
   */
  constructor({ language, label, signal, onSubmit }) {
    ace.config.set("useStrictCSP", true);
    this.#ace = ace.edit(this.element, {
      useWorker: false,
      tabSize: 2,
      showPrintMargin: false,
      showFoldWidgets: false,
    });
    this.#ace.session.setMode(`ace/mode/${language}`);
    this.#ace.setOption("enableKeyboardAccessibility", true);
    this.#ace.renderer.setScrollMargin(8, 8, 0, 0);
    this.element.querySelector("textarea")?.setAttribute("aria-label", label);
    this.#ace.commands.addCommand({
      name: "submit",
      bindKey: { win: "Ctrl-Enter|Ctrl-S", mac: "Command-Enter|Command-S" },
      exec: onSubmit,
    });
    for (const command of NEEDING_EXTENSIONS) this.#ace.commands.removeCommand(command);
    this.#ace.on("change", () => this.#unmark());
    const resizing = new ResizeObserver(() => this.#ace.resize());
    resizing.observe(this.element);
    signal.addEventListener("abort", () => {
      resizing.disconnect();
      this.#ace.destroy();
    });
  }

  get text() {
    return this.#ace.getValue();
  }

  /** Starts afresh, with nothing to undo. @param {string} text */
  open(text) {
    this.#ace.session.setValue(text);
    this.markSaved(this.text);
  }

  /** @param {string} text as it was when it was sent */
  markSaved(text) {
    this.#saved = text;
    this.clearError();
  }

  isChanged() {
    return this.text !== this.#saved;
  }

  focus() {
    this.#ace.focus();
  }

  clearError() {
    this.#unmark();
    show(this.problem);
  }

  /** @param {unknown} error */
  showError(error) {
    this.#unmark();
    show(this.problem, failure(error));
    const place = /line (\d+), column (\d+)/.exec(messageOf(error));
    if (place) this.#mark(Number(place[1]) - 1, Number(place[2]) - 1);
  }

  /** Underlines the word at a place, or the line's last character. @param {number} row @param {number} column */
  #mark(row, column) {
    const session = this.#ace.session;
    const line = session.getLine(row);
    const start = Math.max(0, Math.min(column, line.length - 1));
    const length = /^\w+/.exec(line.slice(start))?.[0].length ?? 1;
    const marker = session.addMarker(new ace.Range(row, start, row, start + length), "error-mark", "text", true);
    session.addGutterDecoration(row, "error-line");
    this.#ace.gotoLine(row + 1, start, false);
    this.#unmark = () => {
      session.removeMarker(marker);
      session.removeGutterDecoration(row, "error-line");
    };
  }
}
