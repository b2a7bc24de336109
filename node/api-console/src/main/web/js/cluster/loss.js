// Says what an operator's step may lose. docs/failover.md has the rules.

import { count } from "../format.js";
import { failsOverByItself, isWeaker, levelName } from "./levels.js";

const KEPT = "They go to the conflicts feed if it returns.";

/** Empty if forcing a failover loses nothing. @param {ClusterStatus} status @param {RegionStatus} target */
export function forcedLoss({ policy, writeRegion }, target) {
  const lag = `${target.name} was ${count(target.lagOps, "write")} behind when ${writeRegion} last reported.`;
  if (target.membership !== "MEMBER" && isWeaker("SESSION", policy.level)) {
    return `${target.name} is not a member, so the bound that ${levelName(policy.level)} puts on loss is void. ${lag}`;
  }
  const loss = unshipped(policy, writeRegion);
  return loss && `${loss} ${lag}`;
}

/** Empty unless the place is the write region. @param {ClusterStatus} status @param {string} place */
export function isolationRisk({ policy, regions, writeRegion }, place) {
  if (place !== writeRegion || regions.length === 1) return "";
  const loss = unshipped(policy, writeRegion) || "Under Strong, no acknowledged write is lost.";
  return failsOverByItself(policy)
    ? `${place} is the write region, so writes will pause until another takes over. ${loss}`
    : `${place} is the write region. If you then force a failover: ${loss}`;
}

/** Empty if the change puts nothing at risk. @param {Policy} current @param {Policy} next */
export function policyRisk(current, next) {
  const weaker = isWeaker(next.level, current.level);
  const lossy = failsOverByItself(next) && next.level !== "STRONG";
  return [
    weaker && `Reads may become staler, and clients that ask for ${levelName(current.level)} will be refused.`,
    next.multiWrite && !current.multiWrite && "When two regions change one item at once, one of the writes loses.",
    lossy && "An automatic failover at this level loses the writes that have not left the write region.",
  ]
    .filter(Boolean)
    .join(" ");
}

/** @param {Policy} policy @param {string} writeRegion */
function unshipped({ level, maxStalenessOps, maxStalenessSeconds }, writeRegion) {
  if (level === "STRONG") return "";
  const bound =
    level === "BOUNDED_STALENESS"
      ? `, up to ${count(maxStalenessOps, "write")} or ${maxStalenessSeconds} s for each partition`
      : "";
  return `Acknowledged writes that have not left ${writeRegion} will be lost${bound}. ${KEPT}`;
}
