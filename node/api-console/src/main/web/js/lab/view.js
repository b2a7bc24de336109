// The consistency lab.

import { faultControls } from "../cluster/faults.js";
import { levelName } from "../cluster/levels.js";
import { currentStatus, watch } from "../cluster/monitor.js";
import { askToChangeLevel } from "../cluster/policy-dialog.js";
import { containerName, millis } from "../format.js";
import { every } from "../poll.js";
import { button, card, stat } from "../ui/controls.js";
import { h, render, show } from "../ui/dom.js";
import { emptyState, failure, notice } from "../ui/notices.js";
import { createLab, Experiment, LAB, labExists } from "./experiment.js";
import { matrix } from "./matrix.js";

const READ_MILLIS = 400;
const WRITE_MILLIS = 500;

/** @type {View} */
export async function showLab(root, _params, signal) {
  const status = await currentStatus();
  if (await labExists()) return run(root, status, signal);
  const start = async () => {
    await createLab();
    run(root, status, signal);
  };
  const advice = [
    "The lab counts upwards in the write region, and reads the count at each level in every region while you slow or cut the links. It keeps one item, in ",
    h("code", {}, containerName(LAB)),
    ".",
  ];
  show(root, emptyState("See what each level promises", advice, button("Set up the lab", start, { class: "primary" })));
}

/** @param {HTMLElement} root @param {ClusterStatus} status @param {AbortSignal} signal */
function run(root, status, signal) {
  const experiment = new Experiment();
  const keepWriting = h("input", { type: "checkbox", checked: true });
  const [written, readings] = [h("div", { class: "row written" }), h("div", { class: "scroll" })];
  /** @type {Record<string, unknown>} */
  const problems = {};

  function draw() {
    const last = experiment.written;
    const problem = Object.values(problems).find(Boolean);
    render(
      written,
      stat("Last written", last?.value ?? "–"),
      stat("In", last?.region ?? status.writeRegion),
      stat("Acknowledged after", last ? millis(last.millis) : "–"),
      stat("Account's level", levelName(status.policy.level)),
      Boolean(problem) && failure(problem),
    );
    render(readings, matrix(experiment, status));
  }

  /** @param {string} name @param {() => Promise<void>} step */
  async function attempt(name, step) {
    const problem = await step().catch((error) => error);
    problems[name] = problem;
    // Trying again would not help a read-only key, or a lab that has been deleted.
    if (problem?.status === 403 || problem?.status === 404) keepWriting.checked = false;
    draw();
  }

  const write = () => attempt("write", () => experiment.write());
  const writer = h(
    "div",
    { class: "row" },
    button("Write once", write, { class: "primary" }),
    h("label", { class: "row" }, keepWriting, "Write twice a second"),
    button("Change level…", () => askToChangeLevel(), { class: "push" }),
  );
  const advice = "A read is stale if it misses a write that was acknowledged before it began.";
  show(
    root,
    status.regions.length === 1 &&
      notice("info", "This account has one region, so there is no link to slow. Add one with: orrery region add east"),
    card("writer", "1. Write", null, written, writer),
    card("breaker", "2. Slow or cut a link", null, faultControls(signal)),
    card("readers", "3. Watch the reads", h("small", { class: "muted push" }, advice), readings),
  );

  watch(signal, (picture) => {
    status = picture.status ?? status;
    draw();
  });
  every(WRITE_MILLIS, signal, () => keepWriting.checked && write());
  for (const lane of /** @type {const} */ (["quick", "slow"])) {
    every(READ_MILLIS, signal, () => attempt(lane, () => experiment.read(lane, status)));
  }
}
