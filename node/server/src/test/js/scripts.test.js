import assert from "node:assert/strict";
import { test } from "node:test";
import { connect, createContainer, itemsOf } from "./account.js";

const client = connect({ consistencyLevel: "Session" });
const notes = await createContainer(client, "notes", { partitionKey: "/k", throughput: 12_000 });
const { storedProcedures, triggers, userDefinedFunctions } = notes.scripts;

test("a procedure takes arguments, logs, and commits or rolls back", async () => {
  const { storedProcedure } = await storedProcedures.create({
    id: "import",
    body: function (items) {
      const collection = getContext().getCollection();
      items.forEach((item) => collection.createDocument(collection.getSelfLink(), item));
      console.log("%s é", items.length);
      collection.queryDocuments(collection.getSelfLink(), "SELECT VALUE SUM(c.n) FROM c", (e, rows) =>
        getContext().getResponse().setBody({ sum: rows[0] }),
      );
    },
  });
  const items = (ids) => [[...ids].map((id) => ({ id, k: "x", n: 2 }))];

  const done = await storedProcedure.execute("x", items("ab"), { enableScriptLogging: true });
  assert.deepEqual(done.resource, { sum: 4 });
  assert.equal(decodeURIComponent(done.headers["x-ms-documentdb-script-log-results"]), "2 é");
  await assert.rejects(storedProcedure.execute("x", items("ca")), { code: 400, substatus: 409 });
  assert.deepEqual(await itemsOf(notes, "x"), ["a=2", "b=2"]);

  await storedProcedure.replace({ id: "import", body: "function () {}" });
  assert.equal((await storedProcedure.execute("x")).statusCode, 200);
  await storedProcedure.delete();
  assert.deepEqual((await storedProcedures.readAll().fetchAll()).resources, []);
});

test("a procedure deletes page after page", async () => {
  const operations = Array.from({ length: 25 }, (_, n) => ({
    operationType: "Create",
    resourceBody: { id: `${n}`, k: "pages", n },
  }));
  await notes.items.batch(operations, "pages");
  const { storedProcedure } = await storedProcedures.create({
    id: "purge",
    body: function purge(continuation) {
      const sql = "SELECT c._self FROM c WHERE c.n > 0";
      __.queryDocuments(__.getSelfLink(), sql, { pageSize: 4, continuation }, (error, rows, page) => {
        if (error) throw error;
        rows.forEach((row) => __.deleteDocument(row._self));
        if (page.continuation) purge(page.continuation);
      });
    },
  });
  await storedProcedure.execute("pages");
  assert.deepEqual(await itemsOf(notes, "pages"), ["0=0"]);
});

test("triggers run around the writes that name them", async () => {
  await triggers.create({
    id: "stamp",
    triggerType: "pre",
    triggerOperation: "all",
    body: "() => __.request.setBody({...__.request.getBody(), by: __.request.getOperationType()})",
  });
  await triggers.create({
    id: "keep",
    triggerType: "post",
    triggerOperation: "delete",
    body: "() => { throw new Error('It stays'); }",
  });
  const stamp = { preTriggerInclude: ["stamp"] };

  const { item, resource } = await notes.items.create({ id: "a", k: "t", n: 1 }, stamp);
  assert.equal(resource.by, "Create");
  assert.equal((await item.replace(resource, stamp)).resource.by, "Replace");
  assert.equal((await notes.items.upsert(resource, stamp)).resource.by, "Upsert");
  await assert.rejects(item.delete({ postTriggerInclude: "keep" }), /It stays/);
  assert.deepEqual(await itemsOf(notes, "t"), ["a=1"]);
  await item.delete();
});

test("a query over several partitions calls a function", async () => {
  for (let n = 0; n < 10; n++) await notes.items.create({ id: "u", k: `udf${n}`, n });
  await userDefinedFunctions.create({ id: "odd", body: (n) => n % 2 === 1 });
  const sql = "SELECT VALUE c.n FROM c WHERE c.id = 'u' AND udf.odd(c.n) ORDER BY c.n";
  assert.deepEqual((await notes.items.query(sql).fetchAll()).resources, [1, 3, 5, 7, 9]);
});
