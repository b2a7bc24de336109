import assert from "node:assert/strict";
import { test } from "node:test";
import { ChangeFeedStartFrom } from "@azure/cosmos";
import { connect, containerOf, createContainer, operate } from "./account.js";
import { WriteLoad } from "./load.js";

const client = connect({ consistencyLevel: "Session" });

test("throughput starts at 400, can be changed, and is enforced", async () => {
  const container = await createContainer(client, "small");
  const { resource: offer } = await container.readOffer();
  assert.equal(offer.content.offerThroughput, 400);
  offer.content.offerThroughput = 500;
  const { resource: changed } = await client.offer(offer.id).replace(offer);
  assert.equal(changed.content.offerThroughput, 500);

  const impatient = connect({ connectionPolicy: { retryOptions: { maxRetryAttemptCount: 0 } } });
  const items = containerOf(impatient, "small").items;
  const pad = "x".repeat(2_000_000);
  assert.ok((await items.create({ id: "large", pad })).requestCharge > 900);
  await assert.rejects(items.create({ id: "refused" }), { code: 429, substatus: 3200 });
  assert.equal((await container.item("refused", "refused").read()).statusCode, 404);
});

test("writes, a sort and a feed carry on across splits", { timeout: 120_000 }, async () => {
  const container = await createContainer(client, "split", { maxThroughput: 20_000 });
  for (let n = 0; n < 60; n++) await container.items.create({ id: `early${n}`, rank: n });
  const feed = container.items.getChangeFeedIterator({
    changeFeedStartFrom: ChangeFeedStartFrom.Beginning(),
    maxItemCount: 50,
  });
  const changed = (await feed.readNext()).result.map(({ id }) => id);
  const sorted = container.items.query("SELECT c.rank FROM c WHERE c.rank >= 0 ORDER BY c.rank", {
    maxItemCount: 5,
    forceQueryPlan: true,
  });
  const ranks = (await sorted.fetchNext()).resources.map(({ rank }) => rank);

  const load = new WriteLoad(container);
  try {
    for (const range of ["0", "1", "2"]) {
      await operate(`split?${range}`);
      await load.progress(20);
    }
  } finally {
    await load.stop();
  }

  assert.deepEqual(load.errors, []);
  await load.assertNoneLost();
  while (sorted.hasMoreResults()) {
    ranks.push(...((await sorted.fetchNext()).resources ?? []).map(({ rank }) => rank));
  }
  assert.deepEqual(ranks, [...Array(60).keys()]);
  for (let idle = 0; idle < 6; ) {
    const page = await feed.readNext();
    idle = page.statusCode === 304 ? idle + 1 : 0;
    changed.push(...(page.result ?? []).map(({ id }) => id));
  }
  const { resources: all } = await container.items.readAll().fetchAll();
  assert.deepEqual(changed.sort(), all.map(({ id }) => id).sort());
});
