import { button, form } from "./controls.js";
import { h } from "./dom.js";

/**
 * Asks in a modal dialog, which stays open and shows the error if `act` fails.
 * @param {{title: string, body: Child, verb: string, danger?: boolean, staysOpen?: boolean, act?: () => unknown}} question
 * @returns {Promise<boolean>} whether it was done
 */
export function ask({ title, body, verb, danger, staysOpen, act }) {
  const dialog = h("dialog", { "aria-label": title }, h("h2", {}, title));
  const buttons = [
    button(staysOpen ? "Close" : "Cancel", () => dialog.close()),
    h("button", { class: danger ? "primary danger" : "primary" }, verb),
  ];
  dialog.append(
    form(body, buttons, async () => {
      await act?.();
      if (!staysOpen) dialog.close("done");
    }),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "done");
    };
  });
}

/** @param {string} title @param {string} loss what cannot be had back @param {() => unknown} act */
export function askToDelete(title, loss, act) {
  return ask({ title, body: h("p", {}, loss), verb: "Delete", danger: true, act });
}
