// A page of a query's rows, and what it cost.

import { millis, number } from "../format.js";
import { members, pretty } from "../json-text.js";
import { stat, table } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { badge } from "../ui/notices.js";
import { SYSTEM_PROPERTIES } from "./item-editor.js";

const MAX_COLUMNS = 40;
const MAX_CELL_CHARS = 300;

/** @param {string[]} rows each as JSON */
export function rowsAsJson(rows) {
  return h("pre", {}, pretty(`[${rows.join(",")}]`));
}

/** @param {string[]} rows each as JSON */
export function rowsAsTable(rows) {
  const records = rows.map((row) => new Map(row.startsWith("{") ? members(row) : [['"value"', row]]));
  const names = [...new Set(records.flatMap((record) => [...record.keys()]))];
  // Whole items carry every system property, which would crowd out their own.
  const whole = SYSTEM_PROPERTIES.every((name) => names.includes(`"${name}"`));
  const columns = names.filter((name) => !whole || !SYSTEM_PROPERTIES.includes(JSON.parse(name)));
  if (columns.length === 0 || columns.length > MAX_COLUMNS) return rowsAsJson(rows);
  return table(
    columns.map((name) => JSON.parse(name)),
    records.map((record) =>
      h(
        "tr",
        {},
        columns.map((name) => cell(record.get(name) ?? "")),
      ),
    ),
  );
}

/** @param {ApiResponse} page @param {string} plan */
export function queryCost({ requestCharge, query }, plan) {
  const used = query?.usedIndexes ?? [];
  const lacking = query?.potentialIndexes ?? [];
  return [
    h(
      "div",
      { class: "pair" },
      stat("Charge", `${number(requestCharge)} RU`),
      stat("Time", millis(Number(query?.nanos ?? 0) / 1e6)),
      stat("Items loaded", number(query?.retrievedDocuments ?? 0)),
      stat("Index entries", number(query?.indexEntries ?? 0)),
    ),
    h("h3", {}, "Indexes"),
    h(
      "div",
      { class: "row" },
      used.map((index) => badge("good", `used ${index}`)),
      lacking.map((index) => badge("warn", `lacks ${index}`)),
      used.length + lacking.length === 0 && h("span", { class: "muted" }, "None was needed."),
    ),
    h("h3", {}, "Plan"),
    h("pre", {}, plan),
  ];
}

/** @param {string} json */
function cell(json) {
  const isText = json.startsWith('"');
  const text = isText ? JSON.parse(json) : json;
  return h(
    "td",
    { class: !isText && "literal" },
    text.length > MAX_CELL_CHARS ? `${text.slice(0, MAX_CELL_CHARS)}…` : text,
  );
}
