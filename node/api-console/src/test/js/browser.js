// Drives Chromium against the cluster that ConsoleBrowserTest describes in the environment.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import path from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";

export const { ORRERY_ENDPOINT: endpoint, ORRERY_KEY: key, ORRERY_CONSOLE_LINK: link } = process.env;

const OFFLINE = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost",
];

export function launch() {
  const onPath = process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  assert.ok(executablePath, "Install chromium, or set CHROMIUM to a Chrome or Chromium program");
  return chromium.launch({ executablePath, args: OFFLINE });
}

/** A page in a profile of its own. `problems` gathers script errors, blocked content and outside requests. */
export async function newPage(browser, problems) {
  const page = await browser.newPage({ ignoreHTTPSErrors: true, viewport: { width: 1366, height: 768 } });
  page.setDefaultTimeout(30_000);
  page.on("pageerror", (error) => problems.push(error.stack));
  page.on("console", (message) => {
    if (message.type() === "error" && !message.text().includes("status of 401")) problems.push(message.text());
  });
  page.on("request", (request) => request.url().startsWith(`${endpoint}/_console/`) || problems.push(request.url()));
  return page;
}

/** Makes a request as another client might, and gives the answer with its body as text. */
export function call(page, request) {
  return page.evaluate(async (request) => {
    const api = await import("/_console/js/api.js");
    for (const operation of Object.values(request)) {
      if (operation.body) operation.body = api.encode(operation.body);
    }
    const response = await api.call(request);
    return { ...response, body: api.decode(response.body) };
  }, request);
}

export function press(scope, name) {
  return scope.getByRole("button", { name, exact: true }).click();
}

export function follow(page, name) {
  return page.getByRole("link", { name, exact: true }).first().click();
}

export function see(scope, text) {
  return scope.getByText(text).first().waitFor();
}

export async function confirm(page, verb) {
  await press(page.getByRole("dialog"), verb);
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

/** Replaces the editor's text, and leaves the focus in it. */
export async function type(page, text) {
  await page.locator(".editor").click();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

/** In both themes. */
export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(() =>
      axe.run({ exclude: "#toasts" }, { runOnly: ["wcag2a", "wcag2aa"], preload: false, resultTypes: ["violations"] }),
    );
    assert.deepEqual(
      violations.flatMap(({ id, nodes }) => nodes.map((node) => `${colorScheme} ${id}: ${node.html}`)),
      [],
    );
  }
}
