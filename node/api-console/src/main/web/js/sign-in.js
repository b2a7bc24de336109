import { signIn } from "./api.js";
import { field, form } from "./ui/controls.js";
import { h } from "./ui/dom.js";
import { notice } from "./ui/notices.js";

/** @param {HTMLElement} root @param {string} reason why the user is here, if not by choice @param {() => void} onDone */
export function showSignIn(root, reason, onDone) {
  const key = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const submit = async () => {
    await signIn(key.value.trim());
    onDone();
  };
  document.title = "Sign in · Orrery";
  root.replaceChildren(
    h(
      "main",
      { class: "sign-in card" },
      h("img", { src: "logo.svg", alt: "", width: 44, height: 44 }),
      h("h1", {}, "Sign in to Orrery"),
      reason && notice("warn", reason),
      form([field("Account key", key)], [h("button", { class: "primary" }, "Sign in")], submit),
      h(
        "p",
        { class: "muted" },
        h("code", {}, "orrery up"),
        " prints a link that signs you in, and keeps the key in ",
        h("code", {}, "orrery-data/cluster.json"),
        ".",
      ),
    ),
  );
  key.focus();
}
