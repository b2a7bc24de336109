import assert from "node:assert/strict";
import { test } from "node:test";
import { PartitionKeyKind } from "@azure/cosmos";
import { connect, containerOf, createContainer } from "./account.js";

const client = connect();

test("databases and containers are created, listed, replaced and deleted", async () => {
  const { database } = await client.databases.create({ id: "Zoë's 100% +db" });
  await assert.rejects(client.databases.create({ id: database.id }), { code: 409 });
  const { container, resource } = await database.containers.create({ id: "a", partitionKey: "/k" });
  await database.containers.create({ id: "b", partitionKey: "/k", maxThroughput: 1000 });

  const listed = await database.containers.readAll({ maxItemCount: 1 }).fetchAll();
  assert.deepEqual(listed.resources.map(({ id }) => id).sort(), ["a", "b"]);
  resource.indexingPolicy.excludedPaths.push({ path: "/big/*" });
  await container.replace(resource);
  assert.deepEqual((await container.read()).resource.indexingPolicy, resource.indexingPolicy);

  await database.delete();
  await assert.rejects(container.read(), { code: 404 });
});

test("items are created, read, replaced, upserted and deleted", async () => {
  const container = await createContainer(client, "crud", { partitionKey: "/k" });
  for (const id of ["plain", "a b+c%20;é🌋"]) {
    const item = container.item(id, "富士山");
    const created = await container.items.create({ id, k: "富士山", n: 1 });
    assert.equal(created.statusCode, 201);
    assert.deepEqual((await item.read()).resource, created.resource);
    await assert.rejects(container.items.create({ id, k: "富士山" }), { code: 409 });

    const replaced = await item.replace({ ...created.resource, n: 2 });
    assert.equal(replaced.resource._rid, created.resource._rid);
    assert.equal((await container.items.upsert({ id, k: "富士山", n: 3 })).statusCode, 200);
    assert.equal((await item.read()).resource.n, 3);

    assert.equal((await item.delete()).statusCode, 204);
    assert.equal((await item.read()).statusCode, 404);
  }
});

test("ETags guard reads and writes", async () => {
  const container = await createContainer(client, "etags");
  const { item, etag } = await container.items.create({ id: "a" });
  const given = (type) => ({ accessCondition: { type, condition: etag } });
  assert.equal((await item.read(given("IfNoneMatch"))).statusCode, 304);
  await item.replace({ id: "a", n: 1 }, given("IfMatch"));
  await assert.rejects(item.replace({ id: "a", n: 2 }, given("IfMatch")), { code: 412 });
  await assert.rejects(item.delete(given("IfMatch")), { code: 412 });
  assert.equal((await item.read(given("IfNoneMatch"))).resource.n, 1);
});

const schemes = {
  v1: { paths: ["/k"], version: 1 },
  v2: { paths: ["/k"], version: 2 },
  hierarchical: { paths: ["/k", "/id"], version: 2, kind: PartitionKeyKind.MultiHash },
};
for (const [name, partitionKey] of Object.entries(schemes)) {
  test(`${name} keys spread over the partitions`, async () => {
    const container = await createContainer(client, name, { partitionKey, throughput: 18_000 });
    const { resources: ranges } = await container.readPartitionKeyRanges().fetchAll();
    const used = new Set();
    const keys = [null, true, false, 0, -2.5, ...Array.from({ length: 20 }, (_, i) => `é${i}`)];
    for (const k of keys) {
      await container.items.create({ id: "same", k });
      const read = await container.item("same", name === "hierarchical" ? [k, "same"] : k).read();
      assert.equal(read.resource.k, k);
      used.add(read.headers["x-ms-documentdb-partitionkeyrangeid"]);
    }
    assert.equal(ranges.length, 3);
    assert.deepEqual(used, new Set(ranges.map(({ id }) => id)));
  });
}

test("a session carries on after its container is recreated", async () => {
  const old = await createContainer(client, "recreated");
  const container = containerOf(connect({ consistencyLevel: "Session" }), "recreated");
  for (let i = 0; i < 10; i++) {
    await container.items.create({ id: `old${i}` });
  }
  await old.delete();
  await (await createContainer(client, "recreated")).items.create({ id: "new" });
  assert.equal((await container.item("new", "new").read()).statusCode, 200);
  assert.equal((await container.item("old0", "old0").read()).statusCode, 404);
});

test("a wrong key, and what is not supported, are refused clearly", async () => {
  await assert.rejects(connect({ key: "d3Jvbmc=" }).getDatabaseAccount(), { code: 401 });
  const container = await createContainer(client, "refusals");
  await assert.rejects(container.database.readClientEncryptionKey("k"), { code: 400 });
  
});
