// The Throughput tab.

import { ApiError, call, callAll } from "../api.js";
import { number } from "../format.js";
import { field, form, select, stat } from "../ui/controls.js";
import { h, show } from "../ui/dom.js";
import { emptyState, notice, toast } from "../ui/notices.js";

/** @type {Record<string, string>} */
const MODES = {
  SERVERLESS: "Serverless",
  MANUAL: "Manual",
  AUTOSCALE: "Autoscale",
  UNSPECIFIED: "The database's, or 400 RU/s",
};

/** @param {string[]} modes @param {Offer["throughput"]} initial */
export function throughputFields(modes, initial) {
  const mode = select(
    modes.map((each) => [each, MODES[each]]),
    initial.mode,
    { onchange: adjust },
  );
  const units = h("input", { type: "number", required: true, value: initial.requestUnits });
  function adjust() {
    units.disabled = mode.value !== "MANUAL" && mode.value !== "AUTOSCALE";
  }
  adjust();
  return {
    element: h("div", { class: "pair" }, field("Throughput", mode), field("RU/s", units)),
    read: () => ({ mode: mode.value, requestUnits: units.disabled ? 0 : units.valueAsNumber }),
  };
}

/** @type {import("./view.js").Tab} */
export async function showThroughput(root, scope) {
  const owners = [scope.target, { database: scope.target.database }];
  const [own, shared] = await callAll(owners.map((target) => ({ target, offer: { read: {} } })));
  if (own.status !== 200 && own.status !== 400) throw new ApiError(own.status, own.message);
  const isShared =
    own.status === 400 && (await call({ target: scope.target, admin: { usage: {} } })).admin.usage[0].shared;
  if (own.status === 400 && !isShared) {
    return show(
      root,
      emptyState(
        "This container is serverless",
        "Requests are charged, but it has no budget and is never throttled for one.",
      ),
    );
  }

  const { offer, etag, status, message } = isShared ? shared : own;
  if (status !== 200) throw new ApiError(status, message);
  const fields = throughputFields(["MANUAL", "AUTOSCALE"], offer.throughput);
  const save = async () => {
    await call({ target: owners[isShared ? 1 : 0], offer: { replace: fields.read(), ifMatch: etag } });
    toast("good", "The throughput is saved.");
    await showThroughput(root, scope);
  };
  show(
    root,
    h(
      "div",
      { class: "stack narrow" },
      h(
        "div",
        { class: "row figures" },
        stat("Mode", MODES[offer.throughput.mode]),
        stat("In each region", `${number(offer.throughput.requestUnits)} RU/s`),
        stat("Lowest allowed", `${number(offer.minimum)} RU/s`),
      ),
      isShared && notice("info", `This is the budget of ${scope.target.database}, which its containers share.`),
      offer.pending && notice("warn", "Partitions have yet to split before all of it can be used."),
      form(
        [
          fields.element,
          h(
            "small",
            { class: "muted" },
            "Manual goes in steps of 100, and autoscale in steps of 1,000. Past 10,000 RU/s for each partition they split, and never merge again.",
          ),
        ],
        h("button", { class: "primary" }, "Save"),
        save,
      ),
    ),
  );
}
