// The controls that delay, cut, isolate and heal.

import { button, optionsOf, select } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { h, render, show } from "../ui/dom.js";
import { notice } from "../ui/notices.js";
import { describeFault } from "./changes.js";
import { isolationRisk } from "./loss.js";
import { currentStatus, inject, watch } from "./monitor.js";

/** @param {AbortSignal} signal */
export function faultControls(signal) {
  const [a, b, place] = ["One end of the link", "The other end", "Region or node"].map((label) =>
    select([], "", { "aria-label": label }),
  );
  const delay = h("input", {
    type: "number",
    min: 0,
    max: 60000,
    value: 1000,
    required: true,
    "aria-label": "Round trip in ms",
  });
  const inForce = h("div", { class: "row in-force" });
  let offered = "";

  watch(signal, ({ status }) => {
    if (!status) return;
    const regions = status.regions.map((region) => region.name);
    const places = [...regions, ...status.nodes.map((node) => node.name)];
    if (offered !== places.join()) {
      offered = places.join();
      show(a, optionsOf(places, status.writeRegion));
      show(b, optionsOf(places, regions.find((name) => name !== status.writeRegion) ?? places.at(-1)));
      show(place, optionsOf(places, status.writeRegion));
    }
    render(inForce, faultList(status.faults));
  });

  const slow = () =>
    delay.reportValidity() && inject({ kind: "DELAY", a: a.value, b: b.value, roundTripMillis: delay.valueAsNumber });
  return h(
    "div",
    { class: "faults" },
    h(
      "div",
      { class: "row" },
      a,
      h("span", { class: "muted" }, "to"),
      b,
      button("Cut", () => inject({ kind: "CUT", a: a.value, b: b.value })),
      h("span", { class: "joined" }, button("Delay", slow), delay, h("span", { class: "muted" }, "ms")),
    ),
    h(
      "div",
      { class: "row" },
      place,
      button("Isolate", () => cutOff("ISOLATE", place.value)),
      button("Outage", () => cutOff("OUTAGE", place.value)),
      button("Heal all", () => inject({ kind: "HEAL" }), { class: "push" }),
    ),
    inForce,
  );
}

/** @param {"ISOLATE" | "OUTAGE"} kind @param {string} place */
async function cutOff(kind, place) {
  const risk = isolationRisk(await currentStatus(), place);
  const act = () => inject({ kind, a: place });
  if (kind === "ISOLATE" && !risk) return act();
  const effect =
    kind === "ISOLATE"
      ? `${place} will be cut from everything else. Its clients still reach it.`
      : `${place} will be cut off and will drop its clients. If it serves this console, heal it through another endpoint.`;
  const verb = kind === "ISOLATE" ? "Isolate" : "Take down";
  await ask({
    title: `${verb} ${place}?`,
    body: [h("p", {}, effect), risk && notice("warn", risk)],
    verb,
    danger: true,
    act,
  });
}

/** @param {Fault[]} faults */
function faultList(faults) {
  if (faults.length === 0) return h("span", { class: "muted" }, "No faults are in force.");
  return faults.map((fault) =>
    button([describeFault(fault), h("span", { "aria-hidden": "true" }, "×")], () => inject({ ...fault, lift: true }), {
      class: "chip warn",
      "aria-label": `Lift: ${describeFault(fault)}`,
    }),
  );
}
