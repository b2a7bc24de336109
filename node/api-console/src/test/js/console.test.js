// One visit to the console of three regions. Each test goes on from where the one before it ended.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { after, afterEach, test } from "node:test";
import {
  assertAccessible,
  call,
  confirm,
  endpoint,
  follow,
  key,
  launch,
  link,
  newPage,
  press,
  see,
  type,
} from "./browser.js";

const MARKUP = "<img src=x onerror=alert(1)>";
const target = { database: "geo", container: MARKUP };
const problems = [];
const browser = await launch();
const page = await newPage(browser, problems);
const dialog = page.getByRole("dialog");

afterEach(async () => {
  assert.deepEqual(problems.splice(0), []);
  assert.equal(await page.locator("img[src=x]").count(), 0, "markup was rendered");
});
after(() => browser.close());

const put = (body) => call(page, { target, writeItem: { kind: "UPSERT", body } });
const read = async (id, country) =>
  (await call(page, { target, readItem: { id, key: { values: [{ text: country }] } } })).body;

async function openItem(id) {
  await follow(page, "Items");
  await page.getByLabel("Filter").fill(`c.id = ${JSON.stringify(id)}`);
  await page.keyboard.press("Enter");
  await see(page, /^1–1$/);
  await page.getByRole("list", { name: "Items" }).getByRole("button").click();
  await page.getByRole("heading", { name: id, level: 3 }).waitFor();
}

test("the link signs in once, and after that a key does", async () => {
  await page.goto(link);
  await see(page, "Write region");
  assert.doesNotMatch(page.url(), /ticket/);

  const other = await newPage(browser, problems);
  await other.goto(link);
  await see(other, "That link has been used");
  await assertAccessible(other);
  await other.keyboard.type("d3Jvbmc=\n");
  await see(other, "not one of this account's keys");
  await other.getByLabel("Account key").fill(key);
  await other.keyboard.press("Enter");
  await press(other, "Sign out");
  await see(other, "Sign in to Orrery");
  await other.close();
});

test("a container is made by keyboard alone", async () => {
  await follow(page, "Data");
  await page.getByRole("button", { name: "New container…" }).press("Enter");
  await dialog.waitFor();
  for (const text of [target.database, target.container, "/country"]) {
    await page.keyboard.press("ControlOrMeta+a");
    await page.keyboard.type(text);
    await page.keyboard.press(text === "/country" ? "Enter" : "Tab");
  }
  await see(page, "This container has no items yet.");
});

test("markup in an id, a name or a value stays text", async () => {
  await press(page, "New item");
  await type(page, JSON.stringify({ id: MARKUP, country: MARKUP, [MARKUP]: "<script>alert(1)</script>" }));
  await page.keyboard.press("Control+Enter");
  await see(page.getByRole("list", { name: "Items" }), MARKUP);
  await page.getByRole("heading", { name: MARKUP, level: 3 }).waitFor();
  await assertAccessible(page);

  await follow(page, "Query");
  await press(page, "Run");
  await page.getByRole("columnheader", { name: MARKUP }).waitFor();
  await page.getByRole("cell", { name: "<script>alert(1)</script>" }).waitFor();
  await assert.rejects(
    page.evaluate((html) => document.body.insertAdjacentHTML("beforeend", html), MARKUP),
    /TrustedHTML/,
  );
  problems.length = 0;
});

test("an edit changes only what was edited", async () => {
  const exact =
    '"long":9007199254740993,"price":1.10,"huge":1E+400,"zero":-0,"2":"\\u00e9","1":"é\u2028😀","twice":1,"twice":2';
  await put(`{"id":"etna","country":"Italy",${exact},"height":3357}`);
  await openItem("etna");
  await page.locator(".editor").click();
  for (const stroke of ["ControlOrMeta+End", "ArrowUp", "End", "Backspace", "0", "Control+s"])
    await page.keyboard.press(stroke);
  await see(page, "The item is saved.");
  await page.waitForFunction(() => !document.querySelector("[aria-busy]"));
  const stored = await read("etna", "Italy");
  assert.equal(stored.slice(0, stored.indexOf(',"_rid"')), `{"id":"etna","country":"Italy",${exact},"height":3350`);
});

test("an edit is not saved over another's, nor dropped unasked", async () => {
  await type(page, '{"id": "etna", "country": "Italy", "by": "me"}');
  await put('{"id":"etna","country":"Italy","by":"another"}');
  await press(page, "Save");
  await see(page, "this item has changed since you opened it");
  assert.match(await read("etna", "Italy"), /"by":"another"/);

  await follow(page, "Cluster");
  await see(dialog, "Discard your changes?");
  await confirm(page, "Cancel");
  await press(page, "Overwrite it");
  await page.getByRole("alert").waitFor({ state: "detached" });
  assert.match(await read("etna", "Italy"), /"by":"me"/);
});

test("a query is paged, costed and explained, and its errors are marked", async () => {
  for (let n = 0; n < 12; n++) await put(`{"id":"peak${n}","country":"c${n}","height":${n},"long":9007199254740993}`);
  await follow(page, "Query");
  await type(page, "SELECT *\nFROM c WHERE ORDER");
  await page.keyboard.press("Control+Enter");
  await see(page.getByRole("alert"), "line 2, column 14");
  await page.locator(".error-mark").waitFor();
  assert.equal(await page.locator(".error-line").innerText(), "2");

  await type(page, "SELECT * FROM c WHERE c.height >= 0 ORDER BY c.height");
  await page.getByLabel("Page size").selectOption("10");
  await press(page, "Run");
  await see(page, "1–10, and more");
  await see(page.getByLabel("Cost and plan"), /used \/height/);
  assert.match(await page.getByLabel("Cost and plan").innerText(), /[1-9][\d.]* RU.*Partitions: 1 of 1/s);
  await press(page, "Next page");
  await see(page, "11–12");
  assert.deepEqual(await page.getByRole("row").last().getByRole("cell").allInnerTexts(), [
    "peak11",
    "c11",
    "11",
    "9007199254740993",
  ]);
  await assertAccessible(page);
});

test("the indexing policy, a script and the throughput are changed", async () => {
  await follow(page, "Indexing");
  await see(page, "up to date");
  await type(page, '{"includedPaths": [{"path": "/*"}], "excludedPaths": [{"path": "/long/?"}]}');
  await press(page, "Save");
  await see(page, "The policy is saved.");
  assert.match((await call(page, { target, container: { kind: "READ" } })).body, /"\/long\/\?"/);

  await follow(page, "Scripts");
  await press(page, "New stored procedure");
  await page.getByLabel("Name", { exact: true }).fill("greet");
  await press(page, "Save");
  await press(page, "Run…");
  await dialog.getByLabel("Partition key").fill("Italy");
  await dialog.getByLabel("Arguments").fill('["Etna"]');
  await press(dialog, "Run");
  await see(dialog, "Hello, Etna");
  await confirm(page, "Close");

  const paid = { database: "geo", container: "paid" };
  await call(page, {
    target: paid,
    container: { kind: "CREATE", body: '{"id":"paid","partitionKey":{"paths":["/id"]}}' },
  });
  await follow(page, "Throughput");
  await follow(page, "paid");
  await page.getByLabel("RU/s").fill("900");
  await press(page, "Save");
  await see(page, "900 RU/s");
  await press(page, "Delete container…");
  await dialog.getByRole("textbox").fill("paid");
  await confirm(page, "Delete");
  await assert.rejects(call(page, { target: paid, container: { kind: "READ" } }));
});

test("the heat map shows the hottest key, and splits", async () => {
  for (let n = 0; n < 10; n++) await put(JSON.stringify({ id: "hot", country: MARKUP }));
  await follow(page, "Partitions");
  assert.equal(await page.locator(".keys code").first().innerText(), JSON.stringify(MARKUP));
  await assertAccessible(page);
  await press(page, "Split…");
  await confirm(page, "Split");
  await page.locator(".heat tbody tr").nth(1).waitFor();
});

test("the lab shows a stale read behind a slow link, and never at Session", async () => {
  await follow(page, "Consistency lab");
  await press(page, "Set up the lab");
  const reader = (name) => page.locator(`[data-reader="${name}"]`);
  await see(reader("EVENTUAL east"), "fresh");
  await press(page, "Delay");
  await see(reader("EVENTUAL east"), /stale by \d/);
  await see(reader("SESSION east"), /\d{3} ms|\d s/);
  assert.equal(await reader("SESSION east").locator(".trail .warn").count(), 0);
  await assertAccessible(page);
  await press(page, "Heal all");
  await see(page, "No faults are in force.");
});

test("a region is cut off, another takes over, and the lost write is recovered", async () => {
  await follow(page, "Cluster");
  await press(page, "Isolate");
  await see(dialog, "will be lost");
  await confirm(page, "Isolate");
  await put('{"id":"stranded","country":"Chile","long":9007199254740993}');
  await see(page.getByRole("row", { name: /^west/ }).getByRole("rowheader"), "silent");
  await assertAccessible(page);

  await press(page, "Fail over…");
  await see(dialog, "have not left west will be lost");
  await confirm(page, "Fail over");
  await see(page.getByRole("list", { name: "Events" }), "Writes moved from west to east");
  assert.equal((await put('{"id":"after","country":"Chile"}')).region, "east");
  await assert.rejects(read("stranded", "Chile"));

  await press(page, "Lift: west isolated");
  await see(page.getByRole("list", { name: "Events" }), "west is a member");
  await follow(page, "Data");
  await follow(page, "Conflicts");
  await see(page, "9007199254740993");
  await press(page, "Apply again…");
  await confirm(page, "Apply");
  await see(page, "No conflicts");
  assert.match(await read("stranded", "Chile"), /9007199254740993/);
});

test("the charts follow the traffic, and the level is changed", async () => {
  await follow(page, "Cluster");
  const busy = page.locator(".chart", { hasText: "Requests/s" }).getByText(/^writes [1-9]/);
  for (let n = 0; !(await busy.isVisible()); n++) {
    assert.ok(n < 2000, "the chart shows no writes");
    await put('{"id":"after","country":"Chile"}');
  }
  await press(page, "Change level…");
  await dialog.getByRole("combobox").first().selectOption("EVENTUAL");
  await see(dialog, "Reads may become staler");
  await confirm(page, "Apply");
  await see(page, "The level is now Eventual");
});

test("a read-only key changes nothing, and its sign-in ends when it is revoked", async () => {
  const secret = randomBytes(64).toString("base64");
  await call(page, { admin: { setKey: { slot: "PRIMARY_READONLY", secret } } });
  const reader = await newPage(browser, problems);
  await reader.goto(`${endpoint}/_console/`);
  await reader.getByLabel("Account key").fill(secret);
  await press(reader, "Sign in");
  await press(reader, "Cut");
  await see(reader, "The key is read-only");
  await call(page, { admin: { setKey: { slot: "PRIMARY_READONLY" } } });
  await see(reader, "The key has been revoked.");
  await see(reader, "Sign in to Orrery");
});
