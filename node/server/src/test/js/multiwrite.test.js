// Needs an account over west, east and europe in which every region takes writes.
import assert from "node:assert/strict";
import { test } from "node:test";
import { connect, containerOf, createContainer, operate, preferring, until } from "./account.js";

test("writes stay in the preferred region until it has an outage", async () => {
  const client = connect({ consistencyLevel: "Session", ...preferring("europe", "east") });
  const container = await createContainer(client, "notes");
  const regionOf = async (item) => (await container.items.upsert(item)).headers["x-orrery-region"];
  await until("europe writes", async () => (await regionOf({ id: "before" })) === "europe");

  // No write can wait for another region now.
  await operate("isolate/europe");
  for (let n = 1; n <= 5; n++) {
    assert.equal(await regionOf({ id: "a", n }), "europe");
    assert.equal((await container.item("a", "a").read()).resource.n, n);
  }

  await operate("outage/europe");
  assert.notEqual(await regionOf({ id: "b", n: 1 }), "europe");
  assert.equal(await regionOf({ id: "b", n: 2 }), "east");

  await operate("heal");
  const atHub = containerOf(connect(preferring("west")), "notes");
  const n = async (id) => (await atHub.item(id, id).read()).resource?.n;
  await until("the hub has both", async () => (await n("a")) === 5 && (await n("b")) === 2);
});
