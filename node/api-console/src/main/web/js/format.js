// Numbers and times as people read them.

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const SMALL = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** @param {number | string} value */
export function number(value) {
  return (Number(value) < 100 ? SMALL : WHOLE).format(Number(value));
}

/** @param {number | string} value @param {string} noun in the singular */
export function count(value, noun) {
  return `${number(value)} ${noun}${Number(value) === 1 ? "" : "s"}`;
}

/** @param {number | string} value */
export function bytes(value) {
  const units = ["B", "KB", "MB", "GB", "TB"];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(1, Number(value))) / 10));
  return `${number(Number(value) / 1024 ** power)} ${units[power]}`;
}

/** @param {number | string} value */
export function millis(value) {
  const time = Number(value);
  if (time > 0 && time < 0.1) return "<0.1 ms";
  return time < 1000 ? `${number(Number(time.toFixed(time < 10 ? 1 : 0)))} ms` : `${(time / 1000).toFixed(1)} s`;
}

/** @param {number} epochMillis */
export function clock(epochMillis) {
  return new Date(epochMillis).toLocaleTimeString("en-GB");
}

/** @param {number} epochSeconds */
export function date(epochSeconds) {
  return new Date(epochSeconds * 1000).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
}

/** @param {Target} target */
export function containerName({ database, container }) {
  return `${database}/${container}`;
}
