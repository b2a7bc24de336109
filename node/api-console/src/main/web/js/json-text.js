// Lays out and takes apart JSON as text. Parsing it would round long numbers, reorder numeric
// names and drop repeated ones, so every string and number here stays as it was written.

const STRUCTURE = "{}[],:";
const SPACE = " \t\r\n";

/** @param {string} json valid JSON */
export function compact(json) {
  return [...tokens(json)].join("");
}

/** @param {string} json valid JSON */
export function pretty(json) {
  let text = "";
  let depth = 0;
  let previous = "";
  for (const token of tokens(json)) {
    const opened = opens(previous);
    if (closes(token)) depth--;
    if (previous === "," || opened !== closes(token)) text += `\n${"  ".repeat(depth)}`;
    text += token === ":" ? ": " : token;
    if (opens(token)) depth++;
    previous = token;
  }
  return text;
}

/**
 * An object's members, with name and value each as JSON; none for any other value.
 * @param {string} json valid JSON
 * @returns {[string, string][]}
 */
export function members(json) {
  /** @type {[string, string][]} */
  const found = [];
  let depth = 0;
  let previous = "";
  for (const token of tokens(json)) {
    if (depth === 0 && token !== "{") break;
    if (closes(token)) depth--;
    if (depth === 1 && token[0] === '"' && previous !== ":") {
      found.push([token, ""]);
    } else if (depth > 1 || (depth === 1 && token !== "," && token !== ":")) {
      found[found.length - 1][1] += token;
    }
    if (opens(token)) depth++;
    previous = token;
  }
  return found;
}

/** @param {string} json an object @param {string[]} names top-level members to leave out */
export function without(json, names) {
  const kept = members(json).filter(([name]) => !names.includes(JSON.parse(name)));
  return `{${kept.map(([name, value]) => `${name}:${value}`).join(",")}}`;
}

/** @param {string} text */
export function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** @param {string} json */
function* tokens(json) {
  for (let at = 0; at < json.length; ) {
    const start = at++;
    const first = json[start];
    if (first === '"') {
      while (at < json.length && json[at] !== '"') at += json[at] === "\\" ? 2 : 1;
      at++;
    } else if (SPACE.includes(first)) {
      continue;
    } else if (!STRUCTURE.includes(first)) {
      while (at < json.length && !STRUCTURE.includes(json[at]) && !SPACE.includes(json[at])) at++;
    }
    yield json.slice(start, at);
  }
}

/** @param {string} token */
function opens(token) {
  return token === "{" || token === "[";
}

/** @param {string} token */
function closes(token) {
  return token === "}" || token === "]";
}
