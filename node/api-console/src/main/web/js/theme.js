// Light or dark: the system's, until the user picks one.

const CHOICE = "orrery.theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const changes = new EventTarget();

export function applyTheme() {
  document.documentElement.dataset.theme = current();
  changes.dispatchEvent(new Event("change"));
}

export function toggleTheme() {
  localStorage.setItem(CHOICE, current() === "dark" ? "light" : "dark");
  applyTheme();
}

/** @param {AbortSignal} signal @param {() => void} listener */
export function onThemeChange(signal, listener) {
  changes.addEventListener("change", listener, { signal });
}

function current() {
  return localStorage.getItem(CHOICE) ?? (systemIsDark.matches ? "dark" : "light");
}

systemIsDark.addEventListener("change", applyTheme);
