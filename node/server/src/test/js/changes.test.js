import assert from "node:assert/strict";
import { test } from "node:test";
import { ChangeFeedMode, ChangeFeedStartFrom } from "@azure/cosmos";
import { connect, createContainer, until } from "./account.js";

const client = connect({ consistencyLevel: "Session" });
const notes = await createContainer(client, "notes", { partitionKey: "/k", throughput: 12_000 });
const { LatestVersion, AllVersionsAndDeletes } = ChangeFeedMode;

function describe({ id, n, current, metadata }) {
  if (!metadata) return `${id}=${n}`;
  const { operationType } = metadata;
  return `${operationType} ${operationType === "delete" ? metadata.id : describe(current)}`;
}

/** Returns a function that reads to the end of the feed, starting again from its token each time. */
function follow(start, changeFeedMode = LatestVersion, container = notes) {
  return async () => {
    const feed = container.items.getChangeFeedIterator({
      changeFeedStartFrom: start,
      changeFeedMode,
      maxItemCount: 3,
    });
    const changes = [];
    for (;;) {
      const page = await feed.readNext();
      start = ChangeFeedStartFrom.Continuation(page.continuationToken);
      if (page.statusCode === 304) return changes;
      changes.push(...page.result.map(describe));
    }
  };
}

async function fromNow(scope, mode, container) {
  const read = follow(ChangeFeedStartFrom.Now(scope), mode, container);
  assert.deepEqual(await read(), []);
  return read;
}

test("both modes follow one key", async () => {
  const all = await fromNow("one", AllVersionsAndDeletes);
  for (const id of ["a", "b", "c"]) await notes.items.create({ id, k: "one", n: 1 });
  await notes.items.create({ id: "other", k: "two", n: 1 });
  await notes.items.upsert({ id: "a", k: "one", n: 2 });
  await notes.item("b", "one").delete();

  assert.deepEqual(await follow(ChangeFeedStartFrom.Beginning("one"))(), ["c=1", "a=2"]);
  assert.deepEqual(await all(), ["create a=1", "create b=1", "create c=1", "replace a=2", "delete b"]);
  assert.deepEqual(await all(), []);
});

for (const mode of [LatestVersion, AllVersionsAndDeletes]) {
  test(`feed ranges share out the container's changes: ${mode}`, async () => {
    const whole = await fromNow(undefined, mode);
    const ranges = await Promise.all((await notes.getFeedRanges()).map((range) => fromNow(range, mode)));
    for (let n = 0; n < 20; n++) await notes.items.create({ id: "r", k: mode + n, n });

    const shares = await Promise.all(ranges.map((read) => read()));
    assert.deepEqual(shares.map((share) => share.length > 0), [true, true]);
    assert.equal(new Set(shares.flat()).size, 20);
    assert.deepEqual((await whole()).sort(), shares.flat().sort());
  });
}

test("latest versions start from a time", async () => {
  const { resource } = await notes.items.create({ id: "old", k: "time", n: 1 });
  const since = (resource._ts + 1) * 1000;
  await until("a second has passed on each side", () => Date.now() > since + 1000);
  await notes.items.create({ id: "new", k: "time", n: 1 });
  assert.deepEqual(await follow(ChangeFeedStartFrom.Time(new Date(since)))(), ["new=1"]);
});

test("a prefix of a hierarchical key is a scope", async () => {
  const tree = await createContainer(client, "tree", {
    partitionKey: { paths: ["/k", "/id"], kind: "MultiHash", version: 2 },
  });
  const all = await fromNow(["x"], AllVersionsAndDeletes, tree);
  for (const [id, k] of ["ax", "by", "cx"]) await tree.items.create({ id, k, n: 1 });
  const latest = follow(ChangeFeedStartFrom.Beginning(["x"]), LatestVersion, tree);
  assert.deepEqual(await latest(), ["a=1", "c=1"]);
  assert.deepEqual(await all(), ["create a=1", "create c=1"]);
});
