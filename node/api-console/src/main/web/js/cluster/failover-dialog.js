import { field, select } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { h, show } from "../ui/dom.js";
import { notice, toast } from "../ui/notices.js";
import { forcedLoss } from "./loss.js";
import { currentStatus, operate } from "./monitor.js";

export async function askToFailOver() {
  const status = await currentStatus();
  const others = status.regions.filter((region) => region.name !== status.writeRegion);
  const writerAnswers = status.regions.some((region) => region.name === status.writeRegion && region.healthy);
  const region = select(
    others.map(({ name }) => name),
    others.find(({ healthy }) => healthy)?.name,
    { onchange: explain },
  );
  const force = h("input", { type: "checkbox", checked: !writerAnswers, onchange: explain });
  const outlook = h("div", { "aria-live": "polite" });

  function explain() {
    const loss = force.checked && forcedLoss(status, others[region.selectedIndex]);
    const safe = force.checked
      ? "Under Strong, a member has every acknowledged write. Nothing is lost."
      : `Writes pause until ${region.value} has all of them. Nothing is lost.`;
    show(outlook, loss ? notice("warn", loss) : notice("good", safe));
  }

  explain();
  const done = await ask({
    title: `Fail over from ${status.writeRegion}`,
    body: [
      field("New write region", region),
      h("label", { class: "row" }, force, `Force it, without waiting for ${status.writeRegion}`),
      outlook,
    ],
    verb: "Fail over",
    act: () => operate({ failover: { region: region.value, force: force.checked } }),
  });
  if (done) toast("good", `${region.value} now takes the writes.`);
}
