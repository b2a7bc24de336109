// Needs a Session account over west, east and europe, with a long round trip between them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { connect, containerOf, createContainer, operate, preferring, until } from "./account.js";
import { WriteLoad } from "./load.js";

test("a session reads its own writes in a region that lags", async () => {
  const session = connect({ consistencyLevel: "Session", ...preferring("europe") });
  const container = await createContainer(session, "session");
  const eventual = connect({ consistencyLevel: "Eventual", ...preferring("europe") });
  const lagging = containerOf(eventual, "session").item("a", "a");
  await container.items.create({ id: "a", n: 0 });
  await until("europe has the item", async () => (await lagging.read()).statusCode === 200);

  let staleReads = 0;
  for (let n = 1; n <= 8; n++) {
    await container.items.upsert({ id: "a", n });
    const [own, other] = await Promise.all([container.item("a", "a").read(), lagging.read()]);
    assert.equal(own.resource.n, n);
    staleReads += other.resource.n < n ? 1 : 0;
  }
  assert.ok(staleReads > 0, "europe never lagged, so the session was not put to the test");
});

test("a planned failover under load causes no error and loses no write", async () => {
  const client = connect({ consistencyLevel: "Session" });
  const load = new WriteLoad(await createContainer(client, "failover", { throughput: 12_000 }));
  try {
    await load.progress(50);
    await operate("failover/east");
    await load.progress(50);
  } finally {
    await load.stop();
  }
  assert.deepEqual(load.errors, []);
  const { resource: account } = await client.getDatabaseAccount();
  assert.deepEqual(account.writableLocations.map(({ name }) => name), ["east"]);
  await load.assertNoneLost();
});
