import assert from "node:assert/strict";
import { test } from "node:test";
import { connect, createContainer, itemsOf, until } from "./account.js";

const client = connect({ consistencyLevel: "Session" });
const notes = await createContainer(client, "notes", { partitionKey: "/k", throughput: 12_000 });
const increment = [{ op: "incr", path: "/n", value: 1 }];
const ifMatch = (condition) => ({ accessCondition: { type: "IfMatch", condition } });
const create = (resourceBody) => ({ operationType: "Create", resourceBody });

test("a patch has six operations, a condition and an ETag", async () => {
  const { item, etag } = await notes.items.create({ id: "a", k: "patch", n: 1, l: [1], x: 0, y: 0 });
  const { resource } = await item.patch([
    { op: "add", path: "/l/0", value: 0 },
    { op: "set", path: "/inner", value: {} },
    { op: "replace", path: "/x", value: "é" },
    { op: "remove", path: "/y" },
    { op: "move", from: "/x", path: "/inner/x" },
    ...increment,
  ]);
  const own = Object.entries(resource).filter(([name]) => !name.startsWith("_"));
  assert.deepEqual(Object.fromEntries(own), { id: "a", k: "patch", n: 2, l: [0, 1], inner: { x: "é" } });

  const ifTwo = { operations: increment, condition: "from c where c.n = 2" };
  await item.patch(ifTwo);
  await assert.rejects(item.patch(ifTwo), { code: 412 });
  await assert.rejects(item.patch(increment, ifMatch(etag)), { code: 412 });
  assert.deepEqual(await itemsOf(notes, "patch"), ["a=3"]);
});

test("a batch applies wholly or not at all", async () => {
  const statuses = async (operations) =>
    (await notes.items.batch(operations, "batch")).result.map((result) => result.statusCode);
  assert.deepEqual(
    await statuses([
      create({ id: "a", k: "batch", n: 1 }),
      { operationType: "Upsert", resourceBody: { id: "b", k: "batch", n: 1 } },
      { operationType: "Replace", id: "a", resourceBody: { id: "a", k: "batch", n: 2 } },
      { operationType: "Patch", id: "a", resourceBody: { operations: increment } },
      { operationType: "Read", id: "a" },
      { operationType: "Delete", id: "b" },
    ]),
    [201, 201, 200, 200, 200, 204],
  );
  assert.deepEqual(
    await statuses([create({ id: "c", k: "batch" }), create({ id: "a", k: "batch" })]),
    [424, 409],
  );
  assert.deepEqual(await itemsOf(notes, "batch"), ["a=3"]);
});

test("bulk operations stand alone, in both of the SDK's interfaces", async () => {
  const items = Array.from({ length: 150 }, (_, n) => ({ id: `${n}`, k: `bulk${n % 20}`, n }));
  const first = await notes.items.bulk(items.slice(0, 50).map(create));
  assert.deepEqual(first.map((result) => result.resourceBody.n), [...Array(50).keys()]);

  const second = await notes.items.executeBulkOperations(
    items.map((item) => ({ ...create(item), partitionKey: item.k })),
  );
  assert.deepEqual(
    second.map(({ response, error }) => response?.statusCode ?? error.code),
    items.map(({ n }) => (n < 50 ? 409 : 201)),
  );
  const count = "SELECT VALUE COUNT(1) FROM c WHERE STARTSWITH(c.k, 'bulk')";
  assert.deepEqual((await notes.items.query(count).fetchAll()).resources, [150]);
});

test("a conditional read of an unchanged item is a 304", async () => {
  const { item, etag } = await notes.items.create({ id: "a", k: "cached", n: 1 });
  const options = { accessCondition: { type: "IfNoneMatch", condition: etag } };
  assert.equal((await item.read(options)).statusCode, 304);
  await item.patch(increment);
  assert.equal((await item.read(options)).resource.n, 2);
});

test("every item of one key is deleted", async () => {
  for (const k of ["doomed", "spared"]) await notes.items.create({ id: "a", k, n: 1 });
  await notes.deleteAllItemsForPartitionKey("doomed");
  assert.deepEqual(await itemsOf(notes, "doomed"), []);
  assert.deepEqual(await itemsOf(notes, "spared"), ["a=1"]);
});

test("a unique key is free again once its item has expired", async () => {
  const container = await createContainer(client, "unique", {
    partitionKey: "/k",
    defaultTtl: -1,
    uniqueKeyPolicy: { uniqueKeys: [{ paths: ["/n", "/name/last"] }] },
  });
  const person = (id, last) => ({ id, k: "x", n: 1, name: { last } });
  const { item } = await container.items.create(person("a", "Ng"));
  await container.items.create(person("b", "Li"));
  await assert.rejects(container.items.create(person("c", "Ng")), { code: 409 });

  await item.patch([{ op: "set", path: "/ttl", value: 1 }]);
  await until("the item has expired", async () => (await item.read()).statusCode === 404);

  await container.items.create(person("c", "Ng"));
  assert.deepEqual(await itemsOf(container, "x"), ["b=1", "c=1"]);
});
