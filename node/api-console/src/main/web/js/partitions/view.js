// The partition view.

import { call } from "../api.js";
import { currentStatus } from "../cluster/monitor.js";
import { containerName } from "../format.js";
import { every } from "../poll.js";
import { go, link } from "../router.js";
import { card, select } from "../ui/controls.js";
import { h, render, show } from "../ui/dom.js";
import { emptyState, failure } from "../ui/notices.js";
import { partitionDetail } from "./detail.js";
import { heatMap, load, nameOf } from "./heat-map.js";

const POLL_MILLIS = 2000;

/** @type {View} */
export async function showPartitions(root, params, signal) {
  const [database, container] = [params.get("database") ?? "", params.get("container") ?? ""];
  const read = async () => (await call({ target: { database, container }, admin: { usage: {} } })).admin.usage;
  let partitions = await read();
  if (partitions.length === 0) {
    const action = h("a", { class: "button primary", href: link("data") }, "Go to Data");
    return show(
      root,
      emptyState("No partitions yet", "Create a container, and its load and size will show here.", action),
    );
  }

  const [problem, map] = [h("div", {}), h("div", { class: "scroll" })];
  const detail = h("section", { class: "card detail", "aria-label": "The chosen partition" });
  let chosenName = "";

  function draw() {
    const chosen =
      partitions.find((partition) => nameOf(partition) === chosenName) ??
      partitions.toSorted((a, b) => load(b) - load(a))[0];
    if (!chosen) return go(link("partitions"));
    chosenName = nameOf(chosen);
    const choose = (/** @type {PartitionUsage} */ partition) => {
      chosenName = nameOf(partition);
      draw();
    };
    render(map, heatMap(partitions, chosen, choose));
    render(detail, partitionDetail(chosen));
  }

  const note = h("small", { class: "muted" }, "Rates are for the last 10 to 20 seconds.");
  show(root, card("usage", "Heat map", [note, await containerPicker({ database, container })], problem, map), detail);
  draw();
  every(POLL_MILLIS, signal, async () => {
    try {
      partitions = await read();
      show(problem);
      if (!signal.aborted) draw();
    } catch (error) {
      render(problem, failure(error));
    }
  });
}

/** @param {Target} chosen */
async function containerPicker(chosen) {
  const { partitions } = await currentStatus();
  const addresses = new Map(
    partitions.map(({ database, container }) => [
      link("partitions", { database, container }),
      containerName({ database, container }),
    ]),
  );
  const picker = select([[link("partitions"), "All containers"], ...addresses], link("partitions", { ...chosen }), {
    class: "push",
    "aria-label": "Container",
    onchange: () => go(picker.value),
  });
  return picker;
}
