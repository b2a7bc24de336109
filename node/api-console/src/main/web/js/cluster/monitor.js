// Follows the cluster for as long as the user is signed in, whichever view is open.

import { ApiError, call } from "../api.js";
import { every } from "../poll.js";
import { CHART_SECONDS } from "../ui/chart.js";
import { messageOf } from "../ui/notices.js";
import { changesBetween } from "./changes.js";
import { ratesBetween } from "./traffic.js";

const POLL_MILLIS = 1000;
const PATIENCE_MILLIS = 4000;
const MAX_EVENTS = 200;

/**
 * @typedef {object} Picture
 * @property {ClusterStatus} [status] the latest that came
 * @property {string} problem why there is no newer one
 * @property {(import("./changes.js").Change & {time: number})[]} events newest first
 * @property {Record<"lag" | "throughput" | "latency", import("../ui/chart.js").Sample[]>} history
 */

const updates = new EventTarget();
let picture = blank();
let adoptedAt = 0;

/** @param {AbortSignal} signal */
export function startMonitor(signal) {
  picture = blank();
  every(POLL_MILLIS, signal, refresh);
  followTraffic(signal);
}

/** Calls `listener` now and after each look. @param {AbortSignal} signal @param {(picture: Picture) => void} listener */
export function watch(signal, listener) {
  updates.addEventListener("update", () => listener(picture), { signal });
  listener(picture);
}

/** Waits for the first status, if none has come yet. */
export async function currentStatus() {
  if (!picture.status) await refresh();
  if (!picture.status) throw new Error(picture.problem);
  return picture.status;
}

/** Makes an operator's request, and shows its effect at once. @param {object} admin @param {Target} [target] */
export async function operate(admin, target) {
  await call({ admin, target });
  await refresh();
}

/** Shows its effect without asking for the status, which the fault may put out of reach. @param {Fault} fault */
export async function inject(fault) {
  const { faults } = (await call({ admin: { fault } })).admin;
  if (picture.status) adopt({ ...picture.status, faults }, performance.now());
  updates.dispatchEvent(new Event("update"));
}

async function refresh() {
  const asked = performance.now();
  try {
    const { status } = (await call({ admin: { status: {} } }, PATIENCE_MILLIS)).admin;
    adopt(status, asked);
    picture.problem = "";
    record("lag", Object.fromEntries(status.regions.map((region) => [region.name, Number(region.lagMillis)])));
  } catch (error) {
    const silent = error instanceof ApiError && error.status === 408;
    picture.problem = silent
      ? "The control plane is not answering; it needs a majority of the regions."
      : messageOf(error);
  }
  updates.dispatchEvent(new Event("update"));
}

/** An answer that was overtaken would put back what has since changed. @param {ClusterStatus} status @param {number} asked */
function adopt(status, asked) {
  if (asked < adoptedAt) return;
  adoptedAt = asked;
  const events = changesBetween(picture.status, status).map((change) => ({ ...change, time: Date.now() }));
  picture = { ...picture, status, events: [...events, ...picture.events].slice(0, MAX_EVENTS) };
}

/** @param {AbortSignal} signal */
function followTraffic(signal) {
  /** @type {import("./traffic.js").Counters | undefined} */
  let previous;
  every(POLL_MILLIS, signal, async () => {
    const time = Date.now();
    // A failure leaves a gap in the charts; the look at the status says why.
    const answer = await call({ admin: { traffic: {} } }).catch(() => undefined);
    const counters = answer && { time, nodes: answer.admin.traffic };
    const rates = previous && counters && ratesBetween(previous, counters);
    record("throughput", rates?.throughput ?? {});
    record("latency", rates?.latency ?? {});
    previous = counters;
  });
}

/** @param {keyof Picture["history"]} chart @param {Record<string, number | null>} values */
function record(chart, values) {
  const time = Date.now();
  const recent = picture.history[chart].filter((sample) => sample.time > time - CHART_SECONDS * 1000);
  picture.history[chart] = [...recent, { time, values }];
}

/** @returns {Picture} */
function blank() {
  return { problem: "", events: [], history: { lag: [], throughput: [], latency: [] } };
}
