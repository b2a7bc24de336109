// One row for each physical partition, each cell shaded against the hottest of its kind.

import { bytes, containerName, number } from "../format.js";
import { button, table } from "../ui/controls.js";
import { h } from "../ui/dom.js";

/** @param {PartitionUsage} partition */
export function nameOf(partition) {
  return `${containerName(partition)} #${partition.rangeId}`;
}

/** In its busiest region. @param {PartitionUsage} partition */
export function load(partition) {
  return Math.max(0, ...partition.regions.map((region) => region.requestUnitsPerSecond));
}

/** @param {PartitionUsage} partition */
export function throttles(partition) {
  return partition.regions.reduce((sum, region) => sum + region.throttlesPerSecond, 0);
}

/** @param {PartitionUsage[]} partitions @param {PartitionUsage} chosen @param {(partition: PartitionUsage) => void} choose */
export function heatMap(partitions, chosen, choose) {
  const regions = [...new Set(partitions.flatMap((partition) => partition.regions.map(({ region }) => region)))];
  /** @param {(partition: PartitionUsage) => number} measure */
  const most = (measure) => Math.max(1, ...partitions.map(measure));
  const [mostLoad, mostThrottles, mostBytes] = [load, throttles, size].map(most);
  const rows = partitions.map((partition) => {
    const loads = regions.map(
      (name) => partition.regions.find(({ region }) => region === name)?.requestUnitsPerSecond ?? 0,
    );
    const pick = button(nameOf(partition), () => choose(partition), {
      class: "entry",
      "aria-current": partition === chosen && "true",
    });
    return h(
      "tr",
      {},
      h("th", { scope: "row" }, pick),
      loads.map((units) => cell("load", units / mostLoad, number(units))),
      cell("throttles", throttles(partition) / mostThrottles, number(throttles(partition))),
      cell("size", size(partition) / mostBytes, bytes(partition.bytes)),
    );
  });
  return table(["Partition", ...regions.map((name) => `RU/s in ${name}`), "Throttled/s", "Size"], rows, {
    class: "heat",
  });
}

/** @param {PartitionUsage} partition */
function size(partition) {
  return Number(partition.bytes);
}

/** @param {string} kind @param {number} heat @param {string} text */
function cell(kind, heat, text) {
  return h("td", { class: kind, vars: { heat: heat.toFixed(2) } }, text);
}
