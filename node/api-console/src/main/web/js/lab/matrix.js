// What each level last read in each region.

import { isWeaker, LEVELS } from "../cluster/levels.js";
import { askToChangeLevel } from "../cluster/policy-dialog.js";
import { millis, number } from "../format.js";
import { button, table } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { badge } from "../ui/notices.js";
import { TRAIL } from "./experiment.js";

/** @typedef {import("./experiment.js").Reading} Reading */

/** @param {import("./experiment.js").Experiment} experiment @param {ClusterStatus} status */
export function matrix(experiment, { regions, policy, writeRegion }) {
  const rows = LEVELS.map(({ level, name, promise }) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, h("strong", {}, name), h("small", { class: "muted" }, promise)),
      isWeaker(policy.level, level)
        ? h(
            "td",
            { colspan: regions.length, class: "muted" },
            "A read cannot ask for more than the account's level. ",
            button(`Raise it to ${name}…`, () => askToChangeLevel(level), { class: "text" }),
          )
        : regions.map((region) => cell(experiment.reader(level, region.name))),
    ),
  );
  const headings = regions.map(({ name }) => [`Read in ${name} `, name === writeRegion && badge("info", "writes")]);
  return table(["Level", ...headings], rows, { class: "matrix" });
}

/** @param {import("./experiment.js").Reader} reader */
function cell({ level, region, readings }) {
  const latest = readings.at(-1);
  const trail = readings.map((reading) => h("i", { class: tone(reading) }));
  return h(
    "td",
    { "data-reader": `${level} ${region}` },
    latest ? describe(latest, region) : h("div", { class: "reading muted" }, "Reading…"),
    h("div", { class: "trail", "aria-hidden": "true", vars: { length: TRAIL } }, trail),
  );
}

/** @param {Reading} reading @param {string} region */
function describe(reading, region) {
  const { value, behind, response } = reading;
  const { status, subStatus } = response;
  const took = millis(Number(response.relayedNanos) / 1e6);
  const [verdict, detail] =
    value === undefined
      ? [status === 408 ? "no answer" : "refused", status === 408 ? "" : `${status}${subStatus ? `/${subStatus}` : ""}`]
      : [
          behind ? `stale by ${number(behind)}` : "fresh",
          response.region === region ? took : `${took} via ${response.region}`,
        ];
  return h(
    "div",
    { class: "reading", title: response.message },
    h("strong", {}, value ?? "–"),
    badge(tone(reading), verdict),
    h("small", { class: "muted push" }, detail),
  );
}

/** @param {Reading} reading */
function tone({ value, behind }) {
  return value === undefined ? "bad" : behind ? "warn" : "good";
}
