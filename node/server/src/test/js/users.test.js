import assert from "node:assert/strict";
import { test } from "node:test";
import { PermissionMode } from "@azure/cosmos";
import { connect, containerOf, createContainer, itemsOf, until } from "./account.js";

const owner = connect();
const notes = await createContainer(owner, "notes", { partitionKey: "/k" });
const { database } = notes;
await notes.items.create({ id: "x", k: "a", n: 1 });
await notes.items.create({ id: "y", k: "a", n: 2 });
await notes.items.create({ id: "x", k: "b", n: 3 });

async function holderOf(id, permission, options) {
  const { user } = await database.users.upsert({ id });
  const { resource } = await user.permissions.upsert(
    { id: "p", permissionMode: PermissionMode.All, resource: notes.url, ...permission },
    options,
  );
  return containerOf(connect({ key: undefined, permissionFeed: [resource] }), "notes");
}

test("users and permissions are managed", async () => {
  const { user, statusCode } = await database.users.upsert({ id: "ada" });
  assert.equal(statusCode, 201);
  await assert.rejects(database.users.create({ id: "ada" }), { code: 409 });
  const wanted = { id: "p", permissionMode: PermissionMode.Read, resource: (await notes.read()).resource._self };
  assert.equal((await user.permissions.upsert(wanted)).statusCode, 201);
  assert.equal((await user.permissions.upsert(wanted)).statusCode, 200);
  await user.permission("p").replace({ ...wanted, id: "q" });

  const { resources } = await user.permissions.readAll().fetchAll();
  assert.deepEqual(resources.map(({ id, resource }) => [id, resource]), [["q", notes.url]]);
  await user.delete();
  await assert.rejects(user.permission("q").read(), { code: 404 });
});

test("a token for a container reads it, until its user is deleted", async () => {
  const container = await holderOf("reader", { permissionMode: PermissionMode.Read });
  const { resources } = await container.items.query("SELECT VALUE SUM(c.n) FROM c").fetchAll();
  assert.deepEqual(resources, [6]);
  await assert.rejects(container.items.create({ id: "z", k: "a" }), { code: 403 });
  await database.user("reader").delete();
  await assert.rejects(container.item("x", "a").read(), { code: 401 });
});

test("a token for a partition key reaches no other", async () => {
  const container = await holderOf("tenant", { resourcePartitionKey: "a" });
  await container.items.upsert({ id: "x", k: "a", n: 1 });
  assert.deepEqual(await itemsOf(container, "a"), ["x=1", "y=2"]);
  await assert.rejects(container.item("x", "b").read(), { code: 403 });
  await assert.rejects(container.items.readAll().fetchAll(), { code: 403 });
});

test("a token for an item reaches no other", async () => {
  const { user } = await database.users.create({ id: "guest" });
  const { resource } = await user.permissions.create({
    id: "p",
    permissionMode: PermissionMode.Read,
    resource: notes.item("x", "a").url,
    resourcePartitionKey: ["a"],
  });
  const container = containerOf(connect({ key: undefined, tokenProvider: async () => resource._token }), "notes");
  assert.equal((await container.item("x", "a").read()).resource.n, 1);
  await assert.rejects(container.item("y", "a").read(), { code: 403 });
});

test("a token expires", async () => {
  const container = await holderOf("brief", {}, { resourceTokenExpirySeconds: 1 });
  await until("the token has expired", () =>
    container.item("x", "a").read().then(() => false, (error) => error.code === 403 && /expired/.test(error.message)),
  );
});
