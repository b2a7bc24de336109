// Starts the console: the sign-in page, or the shell once there is a session.

import { isSignedIn, redeem, session } from "./api.js";
import { showShell } from "./shell.js";
import { showSignIn } from "./sign-in.js";
import { applyTheme } from "./theme.js";
import { messageOf } from "./ui/notices.js";

// The content security policy forbids writing markup. The editor empties elements that way.
if (typeof trustedTypes !== "undefined") {
  trustedTypes.createPolicy("default", { createHTML: (html) => (html === "" ? html : null) });
}

const app = /** @type {HTMLElement} */ (document.getElementById("app"));
/** @type {AbortController | undefined} */
let signedIn;

function enter() {
  signedIn?.abort();
  signedIn = new AbortController();
  showShell(app, signedIn.signal);
}

/** @param {string} reason */
function leave(reason) {
  if (signedIn?.signal.aborted) return;
  signedIn?.abort();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  showSignIn(app, reason, enter);
}

/** Uses up the link that `orrery up` printed, if that is the address. Returns what was wrong with it. */
async function redeemLink() {
  const ticket = new URLSearchParams(location.hash.slice(1)).get("ticket");
  if (ticket === null) return "";
  history.replaceState(null, "", location.pathname);
  return redeem(ticket).then(() => "", messageOf);
}

applyTheme();
session.addEventListener("signed-out", (event) => leave(/** @type {CustomEvent<string>} */ (event).detail));
// A link pasted into an open tab changes only the fragment.
addEventListener("hashchange", () => location.hash.startsWith("#ticket=") && location.reload());

const problem = await redeemLink();
if (isSignedIn()) enter();
else leave(problem);
