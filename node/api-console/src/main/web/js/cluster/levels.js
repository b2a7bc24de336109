// The five consistency levels, in words.

/** From strongest to weakest. @type {{level: Level, name: string, promise: string}[]} */
export const LEVELS = [
  { level: "STRONG", name: "Strong", promise: "The latest write, or no answer" },
  { level: "BOUNDED_STALENESS", name: "Bounded staleness", promise: "At most K writes or T seconds behind" },
  { level: "SESSION", name: "Session", promise: "Never behind your own writes" },
  { level: "CONSISTENT_PREFIX", name: "Consistent prefix", promise: "Maybe behind, but with no gaps" },
  { level: "EVENTUAL", name: "Eventual", promise: "Whatever the nearest replica has" },
];

/** @param {Level} level */
export function levelName(level) {
  return LEVELS[rank(level)].name;
}

/** @param {Level} level @param {Level} other */
export function isWeaker(level, other) {
  return rank(level) > rank(other);
}

/** @param {Policy} policy */
export function failsOverByItself({ failover, level }) {
  return failover === "AUTOMATIC" || (failover === "BY_LEVEL" && level === "STRONG");
}

/** @param {Level} level */
function rank(level) {
  return LEVELS.findIndex((each) => each.level === level);
}
