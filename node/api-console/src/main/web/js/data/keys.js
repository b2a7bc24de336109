// Partition keys: from a container's paths to the request model's values.

/** The property names along a path such as /address/"post code". @param {string} path */
export function namesOf(path) {
  return [...path.matchAll(/\/(?:"([^"]+)"|'([^']+)'|([^/]+))/g)].map((part) => part[1] ?? part[2] ?? part[3].trim());
}

/** @param {any} item @param {string[]} keyPaths @returns {unknown[]} */
export function keyValuesOf(item, keyPaths) {
  return keyPaths.map((path) =>
    namesOf(path).reduce(
      (value, name) => (value instanceof Object && Object.hasOwn(value, name) ? value[name] : undefined),
      item,
    ),
  );
}

/** @param {unknown[]} values */
export function partitionKey(values) {
  return { values: values.map(keyValue) };
}

/** An item to start from, with an empty value at each path. @param {string[]} keyPaths */
export function blankItem(keyPaths) {
  /** @type {any} */
  const item = Object.assign(Object.create(null), { id: "" });
  for (const names of keyPaths.map(namesOf)) {
    const parent = names.slice(0, -1).reduce((object, name) => (object[name] ||= Object.create(null)), item);
    parent[names[names.length - 1]] = "";
  }
  return JSON.stringify(item);
}

/** @param {unknown} value */
function keyValue(value) {
  if (value === null) return { null: {} };
  if (typeof value === "string") return { text: value };
  if (typeof value === "number") return { number: value };
  return typeof value === "boolean" ? { boolean: value } : {};
}
