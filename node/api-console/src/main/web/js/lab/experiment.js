// Writes rising numbers to one item, and reads it at each level as a client in each region would.

import { ApiError, call, callAll, encode, parse } from "../api.js";
import { isWeaker, LEVELS } from "../cluster/levels.js";

export const LAB = { database: "orrery-lab", container: "counters" };
export const TRAIL = 24;

const ID = "counter";
const KEY = { values: [{ text: ID }] };
const MAX_BATCH = 64;
/** A browser has six connections, so reads share two calls, and those that stall keep to one. */
const LANES = { quick: 400, slow: 5000 };

/**
 * @typedef {object} Reading
 * @property {number} [value] absent if the read failed
 * @property {number} behind how many writes, acknowledged before the read began, it missed
 * @property {ApiResponse} response
 *
 * @typedef {{level: Level, region: string, lane: keyof typeof LANES, readings: Reading[]}} Reader
 */

export async function labExists() {
  const [{ status, message }] = await callAll([{ target: LAB, container: { kind: "READ" } }]);
  if (status >= 400 && status !== 404) throw new ApiError(status, message);
  return status !== 404;
}

export async function createLab() {
  const definition = { id: LAB.container, partitionKey: { paths: ["/id"] } };
  await create({ database: { kind: "CREATE", body: encode(JSON.stringify({ id: LAB.database })) } });
  await create({
    target: { database: LAB.database },
    container: { kind: "CREATE", body: encode(JSON.stringify(definition)), throughput: { mode: "SERVERLESS" } },
  });
  await create({ target: LAB, writeItem: { kind: "CREATE", body: encode(JSON.stringify({ id: ID, value: 0 })) } });
}

export class Experiment {
  /** The last write that this page had acknowledged. @type {{value: number, region: string, millis: number} | undefined} */
  written;
  #sessionToken = "";
  /** @type {Map<string, Reader>} */
  #readers = new Map();

  async write() {
    const began = performance.now();
    const body = encode(JSON.stringify({ operations: [{ op: "incr", path: "/value", value: 1 }] }));
    const response = await call({ target: LAB, writeItem: { kind: "PATCH", id: ID, key: KEY, body } });
    this.written = { value: parse(response.body).value, region: response.region, millis: performance.now() - began };
    this.#sessionToken = response.sessionToken;
  }

  /** @param {Level} level @param {string} region */
  reader(level, region) {
    const name = `${level} ${region}`;
    const reader = this.#readers.get(name) ?? { level, region, lane: "quick", readings: [] };
    this.#readers.set(name, reader);
    return reader;
  }

  /** Has each reader of a lane read once. @param {keyof typeof LANES} lane @param {ClusterStatus} status */
  async read(lane, { policy, regions }) {
    const readers = LEVELS.filter(({ level }) => !isWeaker(policy.level, level))
      .flatMap(({ level }) => regions.map(({ name }) => this.reader(level, name)))
      .filter((reader) => reader.lane === lane)
      .slice(0, MAX_BATCH);
    if (readers.length === 0) return;
    const acknowledged = this.written?.value ?? 0;
    const requests = readers.map(({ level, region }) => ({
      target: LAB,
      relayTo: region,
      consistency: level,
      sessionToken: level === "SESSION" ? this.#sessionToken : "",
      readItem: { id: ID, key: KEY },
    }));
    (await callAll(requests, LANES[lane])).forEach((response, index) => {
      const reader = readers[index];
      const stalled = response.status === 408 || Number(response.relayedNanos) / 1e6 > LANES.quick / 2;
      reader.lane = stalled ? "slow" : "quick";
      if (response.status === 408 && lane === "quick") return;
      const value = response.status === 200 ? parse(response.body).value : undefined;
      const reading = { value, behind: Math.max(0, acknowledged - value) || 0, response };
      reader.readings = [...reader.readings, reading].slice(-TRAIL);
    });
  }
}

/** Does nothing if it exists. @param {ApiRequest} request */
async function create(request) {
  await call(request).catch((error) => {
    if (error.status !== 409) throw error;
  });
}
