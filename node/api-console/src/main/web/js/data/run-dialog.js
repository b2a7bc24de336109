import { call, decode, encode } from "../api.js";
import { number } from "../format.js";
import { isJson, pretty } from "../json-text.js";
import { field } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { h, show } from "../ui/dom.js";
import { partitionKey } from "./keys.js";

/** Runs a stored procedure as it was last saved. @param {import("./view.js").Scope} scope @param {string} id */
export function askToRun({ target, keyPaths }, id) {
  const keys = keyPaths.map(() => h("input", { required: true }));
  const args = h("input", { value: "[]" });
  const outcome = h("div", { class: "stack", "aria-live": "polite" });

  async function act() {
    show(outcome);
    const key = partitionKey(keys.map(({ value }) => (isJson(value) ? JSON.parse(value) : value)));
    const { body, scriptLog, requestCharge } = await call({
      target,
      runProcedure: { id, key, arguments: encode(args.value) },
    });
    show(
      outcome,
      h("h3", {}, `Result, for ${number(requestCharge)} RU`),
      h("pre", {}, pretty(decode(body)) || "Nothing was returned."),
      scriptLog && [h("h3", {}, "Log"), h("pre", {}, scriptLog)],
    );
  }

  const body = [
    keys.map((key, level) =>
      field(`Partition key ${keyPaths[level]}`, key, 'JSON, such as 7 or "7". Anything else is taken as text.'),
    ),
    field("Arguments", args, "A JSON array."),
    outcome,
  ];
  return ask({ title: `Run ${id}`, body, verb: "Run", act, staysOpen: true });
}
