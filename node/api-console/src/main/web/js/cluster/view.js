// The cluster view: what the account is doing now, and the controls that disturb it.

import { clock, count, millis, number } from "../format.js";
import { Chart } from "../ui/chart.js";
import { button, card, stat } from "../ui/controls.js";
import { h, render, show } from "../ui/dom.js";
import { notice } from "../ui/notices.js";
import { askToFailOver } from "./failover-dialog.js";
import { faultControls } from "./faults.js";
import { failsOverByItself, levelName } from "./levels.js";
import { regionMap } from "./map.js";
import { currentStatus, watch } from "./monitor.js";
import { askToChangeLevel } from "./policy-dialog.js";
import { regionTable } from "./regions.js";

/** @type {View} */
export async function showCluster(root, _params, signal) {
  await currentStatus();
  const overview = h("section", { class: "card overview", "aria-label": "Account" });
  const map = h("div", {});
  const regions = h("div", { class: "scroll" });
  const timeline = h("ol", { class: "timeline", tabindex: 0, "aria-label": "Events, newest first" });
  const throughput = new Chart("Requests/s", number, signal);
  const latency = new Chart("Mean latency, ms", millis, signal);
  const lag = new Chart("Lag, ms", millis, signal);
  show(
    root,
    overview,
    card("links", "Links and faults", null, map, faultControls(signal)),
    card("regions", "Regions", h("small", { class: "muted push" }, "★ leads the control plane"), regions),
    card("events", "Events", null, timeline),
    throughput.element,
    latency.element,
    lag.element,
  );

  watch(signal, ({ status, events, history }) => {
    if (!status) return;
    render(overview, summary(status));
    render(map, regionMap(status));
    render(regions, regionTable(status));
    render(
      timeline,
      events.map(({ time, tone, text }) =>
        h("li", { class: tone }, h("span", { class: "dot" }, text), h("time", { class: "muted" }, clock(time))),
      ),
    );
    throughput.draw(["reads", "writes"], history.throughput);
    latency.draw(["reads", "writes"], history.latency);
    lag.draw(
      status.regions.map((region) => region.name).filter((name) => name !== status.writeRegion),
      history.lag,
    );
  });
}

/** @param {ClusterStatus} status */
function summary({ writeRegion, epoch, policy, nodes, partitions, regions, changeInProgress }) {
  return [
    stat(policy.multiWrite ? "Hub of the write regions" : "Write region", writeRegion),
    stat("Epoch", epoch),
    stat("Level", levelName(policy.level)),
    stat("Failover", failsOverByItself(policy) ? "Automatic" : "Manual"),
    stat("Nodes up", `${nodes.filter((node) => node.up).length} of ${nodes.length}`),
    stat("Holding", count(partitions.length, "partition")),
    h(
      "div",
      { class: "row push" },
      button("Change level…", () => askToChangeLevel()),
      button("Fail over…", askToFailOver, { class: "primary", disabled: regions.length < 2 }),
    ),
    changeInProgress && notice("info", `A ${changeInProgress} is under way.`),
  ];
}
