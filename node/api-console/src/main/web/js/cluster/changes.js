// Works out the timeline's events from two looks at the cluster.

import { containerName, count, millis } from "../format.js";
import { failsOverByItself, levelName } from "./levels.js";

/** @typedef {{tone: import("../ui/notices.js").Tone, text: string}} Change */

/** @param {ClusterStatus | undefined} before @param {ClusterStatus} after @returns {Change[]} */
export function changesBetween(before, after) {
  if (!before) return [{ tone: "plain", text: `Began watching in epoch ${after.epoch}` }];
  return [account, regions, nodes, partitions, faults].flatMap((part) => [...part(before, after)]);
}

/** @param {Fault} fault */
export function describeFault({ kind, a, b, roundTripMillis = 0 }) {
  if (kind === "DELAY") return `${a} – ${b} delayed ${millis(roundTripMillis)}`;
  if (kind === "CUT") return `${a} – ${b} cut`;
  if (kind === "CUT_ONE_WAY") return `${a} → ${b} cut`;
  return kind === "ISOLATE" ? `${a} isolated` : `${a} in an outage`;
}

/** @typedef {(before: ClusterStatus, after: ClusterStatus) => Generator<Change>} Part */

/** @type {Part} */
function* account(before, after) {
  if (after.writeRegion !== before.writeRegion) {
    yield {
      tone: "info",
      text: `Writes moved from ${before.writeRegion} to ${after.writeRegion}, in epoch ${after.epoch}`,
    };
  }
  if (after.policy.level !== before.policy.level) {
    yield { tone: "info", text: `The level is now ${levelName(after.policy.level)}` };
  }
  if (failsOverByItself(after.policy) !== failsOverByItself(before.policy)) {
    yield { tone: "info", text: `Failover is now ${failsOverByItself(after.policy) ? "automatic" : "manual"}` };
  }
  if (after.policy.multiWrite !== before.policy.multiWrite) {
    yield {
      tone: "info",
      text: `${after.policy.multiWrite ? "Every region" : `Only ${after.writeRegion}`} now takes writes`,
    };
  }
  if (after.changeInProgress && after.changeInProgress !== before.changeInProgress) {
    yield { tone: "plain", text: `A ${after.changeInProgress} began` };
  }
  if (after.controlLeader !== before.controlLeader) {
    yield { tone: "plain", text: `${after.controlLeader} now leads the control plane` };
  }
}

/** @type {Part} */
function* regions(before, after) {
  for (const { name, membership } of after.regions) {
    if (membership === before.regions.find((old) => old.name === name)?.membership) continue;
    if (membership === "OUT") yield { tone: "bad", text: `${name} is out of the members` };
    else yield { tone: "good", text: `${name} is ${membership === "MEMBER" ? "a member" : "joining"}` };
  }
  for (const { name } of before.regions) {
    if (!after.regions.some((region) => region.name === name)) yield { tone: "info", text: `${name} was removed` };
  }
}

/** @type {Part} */
function* nodes(before, after) {
  const flipped = after.nodes.filter((node) => node.up !== before.nodes.find((old) => old.name === node.name)?.up);
  for (const up of [false, true]) {
    const names = flipped.filter((node) => node.up === up).map((node) => node.name);
    if (names.length > 0)
      yield { tone: up ? "good" : "bad", text: `${up ? "Heard from" : "Lost"} ${names.join(", ")}` };
  }
}

/** @type {Part} */
function* partitions(before, after) {
  const [had, has] = [before, after].map((status) => Map.groupBy(status.partitions, containerName));
  for (const [name, ranges] of has) {
    const earlier = had.get(name)?.length;
    if (earlier === undefined) yield { tone: "plain", text: `${name} was created` };
    else if (earlier < ranges.length) yield { tone: "info", text: `${name} now has ${ranges.length} partitions` };
  }
  for (const name of had.keys()) {
    if (!has.has(name)) yield { tone: "plain", text: `${name} was deleted` };
  }
  const led = leaders(before);
  const elected = [...leaders(after)].filter(([set, leader]) => leader && led.get(set) && led.get(set) !== leader);
  for (const [leader, sets] of Map.groupBy(elected, ([, node]) => node)) {
    yield { tone: "plain", text: `${leader} took the lead of ${count(sets.length, "partition")}` };
  }
}

/** @type {Part} */
function* faults(before, after) {
  const [had, has] = [before, after].map((status) => status.faults.map(describeFault));
  for (const fault of has) {
    if (!had.includes(fault)) yield { tone: "warn", text: `Fault: ${fault}` };
  }
  for (const fault of had) {
    if (!has.includes(fault)) yield { tone: "good", text: `Lifted: ${fault}` };
  }
}

/** By replica set. @param {ClusterStatus} status */
function leaders(status) {
  return new Map(
    status.partitions.flatMap((partition) =>
      partition.regions.map((set) => [`${containerName(partition)}/${partition.rangeId}/${set.region}`, set.leader]),
    ),
  );
}
