// One partition: its budget, its hottest and largest keys, and the way to split it.

import { operate } from "../cluster/monitor.js";
import { bytes, number } from "../format.js";
import { button, meter, stat } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { notice, toast } from "../ui/notices.js";
import { load, nameOf, throttles } from "./heat-map.js";

/** @param {PartitionUsage} partition */
export function partitionDetail(partition) {
  const units = load(partition);
  const hottest = partition.regions.find((region) => region.requestUnitsPerSecond === units)?.hottestKeys ?? [];
  const budget = partition.budget
    ? `of ${number(partition.budget)}${partition.shared ? ", shared" : ""}`
    : "with no limit";
  const oneKey = throttles(partition) > 0 && hottest[0]?.amount > units / 2;
  return [
    h(
      "header",
      { class: "row" },
      h("h2", {}, nameOf(partition)),
      button("Split…", () => askToSplit(partition), { class: "push" }),
    ),
    h(
      "div",
      { class: "row figures" },
      stat("RU/s", number(units), budget),
      stat("Items", number(partition.items)),
      stat("Size", bytes(partition.bytes)),
    ),
    oneKey && notice("warn", "One key takes most of the budget. A split never divides a key, so it will not help."),
    h("h3", {}, "Hottest keys"),
    keyList(hottest, units, (amount) => `${number(amount)} RU/s`, "No requests by key in the last 20 seconds."),
    h("h3", {}, "Largest keys, by a sample"),
    keyList(partition.largestKeys, Number(partition.bytes), bytes, "No items yet."),
  ];
}

/** @param {KeyAmount[]} keys @param {number} total @param {(amount: number) => string} format @param {string} none */
function keyList(keys, total, format, none) {
  if (keys.length === 0) return h("p", { class: "muted" }, none);
  const entries = keys.map(({ key, amount }) =>
    h(
      "li",
      {},
      h("code", { title: key }, key.replace(/^\[(.*)\]$/s, "$1")),
      meter(amount / total, "info"),
      h("small", {}, format(amount)),
    ),
  );
  return h("ol", { class: "keys" }, entries);
}

/** @param {PartitionUsage} partition */
async function askToSplit(partition) {
  const { database, container, rangeId } = partition;
  const done = await ask({
    title: `Split ${nameOf(partition)}?`,
    body: [
      h("p", {}, "Its keys are divided between two new partitions. Requests to it are held briefly, and none fails."),
      notice("warn", "Partitions never merge, and each gets an equal part of the container's throughput."),
    ],
    verb: "Split",
    act: () => operate({ split: { rangeId } }, { database, container }),
  });
  if (done) toast("good", "The partition has been split.");
}
