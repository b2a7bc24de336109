// Creates and deletes databases and containers.

import { call, encode } from "../api.js";
import { containerName, count } from "../format.js";
import { go, link } from "../router.js";
import { field, optionsOf } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { throughputFields } from "./throughput.js";

/** Creates the database too, if it is new. @param {string[]} databases @param {string | null} preferred */
export async function askToCreateContainer(databases, preferred) {
  const database = h("input", { required: true, list: "databases", value: preferred ?? "" });
  const container = h("input", { required: true });
  const paths = h("input", { required: true, value: "/id" });
  const throughput = throughputFields(["SERVERLESS", "MANUAL", "AUTOSCALE", "UNSPECIFIED"], {
    mode: "SERVERLESS",
    requestUnits: 1000,
  });
  const known = new Set(databases);

  async function act() {
    if (!known.has(database.value)) {
      await call({ database: { kind: "CREATE", body: encode(JSON.stringify({ id: database.value })) } });
      known.add(database.value);
    }
    const levels = paths.value.split(",").map((path) => path.trim());
    const partitionKey = { paths: levels, kind: levels.length > 1 ? "MultiHash" : "Hash", version: 2 };
    const body = encode(JSON.stringify({ id: container.value, partitionKey }));
    await call({
      target: { database: database.value },
      container: { kind: "CREATE", body, throughput: throughput.read() },
    });
  }

  const body = [
    field("Database", database, "An existing one, or a new name."),
    h("datalist", { id: "databases" }, optionsOf(databases)),
    field("Container", container),
    field("Partition key", paths, "A path such as /country, or up to three with commas. It cannot be changed."),
    throughput.element,
  ];
  if (await ask({ title: "New container", body, verb: "Create", act })) {
    go(link("data", { database: database.value, container: container.value }));
  } else if (known.size > databases.length) {
    go(link("data"));
  }
}

/** @param {Target} target */
export function askToDeleteContainer(target) {
  const loss = `Every item and script in ${containerName(target)} will be deleted, in every region.`;
  return askByName("container", target.container, loss, { target, container: { kind: "DELETE" } });
}

/** @param {string} database @param {number} containers */
export function askToDeleteDatabase(database, containers) {
  const loss = `${database} will be deleted in every region, with ${count(containers, "container")} and all their items.`;
  return askByName("database", database, loss, { target: { database }, database: { kind: "DELETE" } });
}

/** @param {string} noun @param {string} name @param {string} loss @param {ApiRequest} request */
async function askByName(noun, name, loss, request) {
  const typed = h("input", { required: true, autocomplete: "off" });
  const act = () => {
    if (typed.value !== name) throw new Error(`That is not the ${noun}'s name.`);
    return call(request);
  };
  const body = [h("p", {}, loss), field(`Type the ${noun}'s name to confirm`, typed)];
  if (await ask({ title: `Delete the ${noun} ${name}?`, body, verb: "Delete", danger: true, act })) go(link("data"));
}
