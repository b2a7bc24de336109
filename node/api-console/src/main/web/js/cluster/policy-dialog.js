import { field, select } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { h, show } from "../ui/dom.js";
import { notice } from "../ui/notices.js";
import { LEVELS } from "./levels.js";
import { policyRisk } from "./loss.js";
import { currentStatus, operate } from "./monitor.js";

/** @param {Level} [proposed] */
export async function askToChangeLevel(proposed) {
  const { policy } = await currentStatus();
  const level = select(
    LEVELS.map((each) => [each.level, `${each.name}: ${each.promise[0].toLowerCase()}${each.promise.slice(1)}`]),
    proposed ?? policy.level,
    { onchange: explain },
  );
  const ops = h("input", { type: "number", min: 1, required: true, value: policy.maxStalenessOps });
  const seconds = h("input", { type: "number", min: 1, required: true, value: policy.maxStalenessSeconds });
  const failover = select(
    [
      ["BY_LEVEL", "Automatic under Strong, otherwise manual"],
      ["MANUAL", "Manual"],
      ["AUTOMATIC", "Automatic"],
    ],
    policy.failover,
    { onchange: explain },
  );
  const multiWrite = h("input", { type: "checkbox", checked: policy.multiWrite, onchange: explain });
  const outlook = h("div", { "aria-live": "polite" });

  function chosen() {
    return /** @type {Policy} */ ({
      level: level.value,
      maxStalenessOps: ops.value,
      maxStalenessSeconds: seconds.valueAsNumber,
      failover: failover.value,
      multiWrite: multiWrite.checked,
    });
  }

  function explain() {
    const risk = policyRisk(policy, chosen());
    show(outlook, risk && notice("warn", risk));
  }

  explain();
  await ask({
    title: "Change the account's level",
    body: [
      field("Level", level, "It applies to every client of the account."),
      h(
        "div",
        { class: "pair" },
        field("Staleness bound K, in writes", ops),
        field("Staleness bound T, in seconds", seconds),
      ),
      field("Failover", failover),
      h("label", { class: "row" }, multiWrite, "Take writes in every region, under Session or weaker"),
      outlook,
    ],
    verb: "Apply",
    act: () => operate({ configure: chosen() }),
  });
}
