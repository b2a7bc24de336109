// The bar at the top, and the view under it.

import { signOut } from "./api.js";
import { levelName } from "./cluster/levels.js";
import { inject, startMonitor, watch } from "./cluster/monitor.js";
import { showCluster } from "./cluster/view.js";
import { showData } from "./data/view.js";
import { showLab } from "./lab/view.js";
import { showPartitions } from "./partitions/view.js";
import { link, route } from "./router.js";
import { toggleTheme } from "./theme.js";
import { button } from "./ui/controls.js";
import { h, render } from "./ui/dom.js";
import { badge, load, notice } from "./ui/notices.js";
import { mayDiscard } from "./ui/unsaved.js";

/** @type {{name: string, title: string, show: View}[]} */
const VIEWS = [
  { name: "cluster", title: "Cluster", show: showCluster },
  { name: "lab", title: "Consistency lab", show: showLab },
  { name: "data", title: "Data", show: showData },
  { name: "partitions", title: "Partitions", show: showPartitions },
];

/** @param {HTMLElement} root @param {AbortSignal} signal */
export function showShell(root, signal) {
  const nav = h("nav", { "aria-label": "Views" });
  const summary = h("div", { class: "row summary" });
  const trouble = h("div", { class: "trouble" });
  const main = h("main", { tabindex: -1 });
  root.replaceChildren(
    h(
      "header",
      { class: "bar" },
      button("Skip to content", () => main.focus(), { class: "skip" }),
      h("span", { class: "brand" }, h("img", { src: "logo.svg", alt: "", width: 24, height: 24 }), "Orrery"),
      nav,
      summary,
      button("◐", toggleTheme, { class: "quiet", "aria-label": "Switch between light and dark" }),
      button("Sign out", async () => (await mayDiscard()) && signOut(), { class: "quiet" }),
    ),
    trouble,
    main,
  );

  startMonitor(signal);
  watch(signal, ({ status, problem }) => {
    render(summary, status && summarize(status));
    // Faults can leave the control plane without a majority, and so the views without their controls.
    const heal = status?.faults.length !== 0 && button("Heal all faults", () => inject({ kind: "HEAL" }));
    render(trouble, problem && notice("bad", `The cluster's status is out of date. ${problem} Trying again…`, heal));
  });

  route(signal, (name, params, visit) => {
    const view = VIEWS.find((candidate) => candidate.name === name) ?? VIEWS[0];
    const page = h("div", { class: `page ${view.name}` });
    document.title = `${view.title} · Orrery`;
    render(
      nav,
      VIEWS.map((each) => h("a", { href: link(each.name), "aria-current": each === view && "page" }, each.title)),
    );
    const hadFocus = main.contains(document.activeElement);
    main.replaceChildren(h("h1", { class: "unseen" }, view.title), page);
    if (hadFocus) main.focus();
    load(page, () => view.show(page, params, visit));
  });
}

/** @param {ClusterStatus} status */
function summarize({ faults, policy, writeRegion }) {
  return [
    faults.length > 0 && badge("warn", "Faults in force"),
    h(
      "span",
      { class: "muted" },
      `${levelName(policy.level)} · writes ${policy.multiWrite ? "everywhere" : `in ${writeRegion}`}`,
    ),
  ];
}
