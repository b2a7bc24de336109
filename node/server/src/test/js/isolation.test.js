// Needs a Strong account over west, east and europe.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, containerOf, createContainer, operate, preferring, until } from "./account.js";
import { WriteLoad } from "./load.js";

test("isolating the write region loses no write and allows no stale read", async (t) => {
  const client = connect();
  const load = new WriteLoad(await createContainer(client, "isolation"));
  const pinned = connect({
    endpoint: await client.getWriteEndpoint(),
    connectionPolicy: { enableEndpointDiscovery: false },
  });
  const west = containerOf(pinned, "isolation");
  // This client has no refused write to tell it of the failover.
  const onlyReads = containerOf(connect(preferring("west")), "isolation");
  const readLatest = (container) => {
    const id = load.acknowledged.at(-1);
    return container.item(id, id).read().then(({ statusCode }) => statusCode, ({ code }) => code);
  };

  // Each read asks west for the latest item acknowledged before the read began.
  const statuses = [];
  let reading = true;
  const readFromWest = async () => {
    while (reading) {
      statuses.push(await readLatest(west));
      await sleep(10);
    }
  };

  let reader;
  try {
    await load.progress(50);
    assert.equal(await readLatest(onlyReads), 200);
    reader = readFromWest();
    await until("west serves a read", () => statuses.includes(200));
    await operate("isolate/west");
    const isolated = performance.now();
    await load.progress(1);
    t.diagnostic(`writes resumed after ${Math.round(performance.now() - isolated)} ms`);
    await load.progress(50);
    const before = statuses.length;
    await until("west is asked for an item that it lacks", () => statuses.length >= before + 2);
  } finally {
    reading = false;
    await Promise.all([reader, load.stop()]);
  }

  const otherThan = (codes, allowed) => codes.filter((code) => !allowed.includes(code));
  assert.deepEqual(otherThan(statuses, [200, 403, 408, 503]), []);
  assert.notEqual(statuses.at(-1), 200);
  assert.deepEqual(otherThan(load.errors.map(({ code }) => code), [408, 503]), []);
  const { resource: account } = await client.getDatabaseAccount();
  assert.equal(account.writableLocations[0].name, "east");
  await load.assertNoneLost();
  assert.equal(await readLatest(onlyReads), 200);
});
