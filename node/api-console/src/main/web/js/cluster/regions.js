// The table of regions, with their nodes and lag.

import { count, millis, number } from "../format.js";
import { meter, table } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { badge } from "../ui/notices.js";

/** @param {ClusterStatus} status */
export function regionTable(status) {
  const rows = status.regions.map((region) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, h("strong", {}, region.name), h("div", { class: "row" }, standing(status, region))),
      h(
        "td",
        {},
        nodeList(status, (node) => node.region === region.name),
      ),
      h(
        "td",
        {},
        region.name === status.writeRegion ? h("span", { class: "muted" }, "Leads the log") : lag(status, region),
      ),
    ),
  );
  /** @param {NodeStatus} node */
  const outside = (node) => !status.regions.some((region) => region.name === node.region);
  const others =
    status.nodes.some(outside) &&
    h(
      "tr",
      {},
      h("th", { scope: "row", class: "muted" }, "In no region"),
      h("td", { colspan: 2 }, nodeList(status, outside)),
    );
  return table(["Region", "Nodes", "Lag against K and T"], [rows, others]);
}

/** @param {ClusterStatus} status @param {RegionStatus} region */
function standing(status, { name, healthy, membership }) {
  return [
    (name === status.writeRegion || status.policy.multiWrite) && badge("info", "writes"),
    !healthy && badge("bad", "silent"),
    membership === "MEMBER" ? badge("good", "member") : badge("warn", membership.toLowerCase()),
  ];
}

/** @param {ClusterStatus} status @param {(node: NodeStatus) => boolean} wanted */
function nodeList(status, wanted) {
  const leaders = status.partitions.flatMap((partition) => partition.regions.map((set) => set.leader));
  const nodes = status.nodes.filter(wanted).sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  const entries = nodes.map((node) => {
    const trouble = (!node.up && "silent") || (node.diskFull && "disk full") || (node.draining && "draining");
    const leads = leaders.filter((leader) => leader === node.name).length;
    const work = node.role === "data" ? `leads ${leads} of ${node.replicas}` : "holds no data";
    return h(
      "li",
      {
        class: !node.up ? "bad" : trouble ? "warn" : "good",
        title: `Leads ${count(leads, "partition")} and holds ${count(node.replicas, "replica")}`,
      },
      h("span", { class: "dot" }, node.name, node.name === status.controlLeader && " ★"),
      h("small", { class: "muted" }, trouble || work),
    );
  });
  return h("ul", { class: "nodes" }, entries);
}

/** K and T bound each partition, so the worst one is shown. @param {ClusterStatus} status @param {RegionStatus} region */
function lag({ partitions, policy }, region) {
  const ops = partitions
    .flatMap((partition) => partition.regions.filter((set) => set.region === region.name))
    .reduce((most, set) => Math.max(most, Number(set.lagOps)), 0);
  return h(
    "div",
    { class: "lag" },
    policy.multiWrite && h("small", {}, `${number(region.tentative)} of its own unconfirmed`),
    gauge(ops / Number(policy.maxStalenessOps), count(ops, "write"), number(policy.maxStalenessOps)),
    gauge(
      Number(region.lagMillis) / 1000 / policy.maxStalenessSeconds,
      millis(region.lagMillis),
      `${policy.maxStalenessSeconds} s`,
    ),
  );
}

/** @param {number} share @param {string} value @param {string} bound */
function gauge(share, value, bound) {
  return [
    meter(share, share >= 1 ? "bad" : share >= 0.5 ? "warn" : "info"),
    h("small", {}, value, h("span", { class: "muted" }, ` / ${bound}`)),
  ];
}
