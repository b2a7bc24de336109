// The cluster that JavaScriptSdkTest has started, and describes in the environment.
import assert from "node:assert/strict";
import dns from "node:dns";
import { readFileSync } from "node:fs";
import https from "node:https";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { CosmosClient } from "@azure/cosmos";

const agent = new https.Agent({
  ca: readFileSync(process.env.ORRERY_CA),
  keepAlive: true,
  // When an endpoint fails the SDK tries host names of its own making; keep those off the network.
  lookup: (_host, options, done) => dns.lookup("127.0.0.1", options, done),
});
const clients = [];

after(() => {
  clients.forEach((client) => client.dispose());
  agent.destroy();
});

export function connect(options = {}) {
  const { ORRERY_ENDPOINT: endpoint, ORRERY_KEY: key } = process.env;
  const client = new CosmosClient({ endpoint, key, agent, ...options });
  clients.push(client);
  return client;
}

export function preferring(...preferredLocations) {
  return { connectionPolicy: { preferredLocations } };
}

export async function createContainer(client, id, definition = {}) {
  const { database } = await client.databases.createIfNotExists({ id: "js" });
  const { container } = await database.containers.create({
    id,
    partitionKey: "/id",
    ...definition,
  });
  return container;
}

export function containerOf(client, id) {
  return client.database("js").container(id);
}

/** One logical partition's items in order of id, each as its id and /n, such as "a=1". */
export async function itemsOf(container, partitionKey) {
  const { resources } = await container.items.readAll({ partitionKey }).fetchAll();
  return resources.map(({ id, n }) => `${id}=${n}`).sort();
}

/** Has the cluster's owner do something, such as "failover/east", and waits until it is done. */
export async function operate(action) {
  const response = await fetch(`${process.env.ORRERY_OPERATOR}/${action}`, { method: "POST" });
  assert.equal(response.status, 200, await response.text());
}

export async function until(what, condition) {
  const deadline = performance.now() + 60_000;
  while (!(await condition())) {
    assert.ok(performance.now() < deadline, `Timed out waiting until ${what}`);
    await sleep(20);
  }
}
