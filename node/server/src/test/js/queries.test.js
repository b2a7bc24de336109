import assert from "node:assert/strict";
import { before, test } from "node:test";
import { connect, createContainer } from "./account.js";

const client = connect();
const numbers = [...Array(60).keys()];
let container;

before(async () => {
  container = await createContainer(client, "rows", {
    throughput: 18000,
    indexingPolicy: { compositeIndexes: [[{ path: "/tag" }, { path: "/n", order: "descending" }]] },
  });
  await Promise.all(numbers.map((n) => container.items.create({ id: `r${n}`, n, tag: n % 4 })));
});

async function paged(query, options = {}) {
  const pages = container.items.query(query, { maxItemCount: 7, ...options });
  const rows = [];
  while (pages.hasMoreResults()) {
    rows.push(...((await pages.fetchNext()).resources ?? []));
  }
  return rows;
}

const rising = (rows) => rows.sort((one, other) => one - other);

test("a filter pages through three partitions, with or without a plan", async () => {
  const query = {
    query: "SELECT VALUE c.n FROM c WHERE c.n >= @low",
    parameters: [{ name: "@low", value: 20 }],
  };
  assert.equal((await container.getFeedRanges()).length, 3);
  assert.deepEqual(rising(await paged(query)), numbers.slice(20));
  assert.deepEqual(rising(await paged(query, { forceQueryPlan: true })), numbers.slice(20));
  assert.deepEqual(await paged(query, { partitionKey: "r33" }), [33]);
  assert.equal((await container.items.readAll().fetchAll()).resources.length, 60);
});

test("sorts, offsets and limits", async () => {
  assert.deepEqual(await paged("SELECT VALUE c.n FROM c ORDER BY c.n"), numbers);
  assert.deepEqual(await paged("SELECT TOP 2 VALUE c.n FROM c ORDER BY c.n DESC"), [59, 58]);
  assert.deepEqual(
    await paged("SELECT VALUE c.n FROM c ORDER BY c.n OFFSET 45 LIMIT 10"),
    numbers.slice(45, 55),
  );
  assert.deepEqual(
    await paged("SELECT VALUE c.n FROM c ORDER BY c.tag, c.n DESC"),
    [...numbers].sort((one, other) => (one % 4) - (other % 4) || other - one),
  );
});

test("a sort resumes from its token among ties", async () => {
  const query = "SELECT c.n, c.tag FROM c ORDER BY c.tag DESC";
  const rows = [];
  let continuationToken;
  do {
    const options = { maxItemCount: 7, enableQueryControl: true, continuationToken };
    const page = await container.items.query(query, options).fetchNext();
    rows.push(...page.resources);
    continuationToken = page.continuationToken;
  } while (continuationToken && rows.length <= 60);
  assert.deepEqual(rising(rows.map(({ n }) => n)), numbers);
  assert.ok(rows.every(({ tag }, i) => i === 0 || tag <= rows[i - 1].tag));
});

test("groups, distinct values and aggregates", async () => {
  const groups = await paged("SELECT c.tag, SUM(c.n) AS sum FROM c GROUP BY c.tag");
  assert.deepEqual(rising(groups.map(({ tag, sum }) => sum - 14 * tag)), [420, 421, 422, 423]);
  // The SDK's own DISTINCT drops rows that are falsy, such as zero.
  const distinct = await paged("SELECT DISTINCT VALUE c.n % 20 + 1 FROM c");
  assert.deepEqual(rising(distinct), numbers.slice(1, 21));
  assert.deepEqual(await paged("SELECT VALUE COUNT(1) FROM c"), [60]);
  assert.deepEqual(await paged("SELECT AVG(c.n) AS mean, MAX(c.n) AS most FROM c"), [
    { mean: 29.5, most: 59 },
  ]);
});

test("metrics are reported, and a syntax error is located", async () => {
  const options = { populateIndexMetrics: true, populateQueryMetrics: true };
  const page = await container.items.query("SELECT * FROM c WHERE c.n = 3", options).fetchAll();
  assert.match(page.indexMetrics, /\/n\/\?/);
  await assert.rejects(paged("SELECT * FORM c"), /line 1/);
});
