/** @typedef {{time: number, nodes: NodeTraffic[]}} Counters */

/**
 * Requests a second and their mean milliseconds. A node counts only if it answered both times and
 * did not restart between them.
 * @param {Counters} before @param {Counters} after
 */
export function ratesBetween(before, after) {
  /** @param {Exclude<keyof NodeTraffic, "node">} counter */
  const growth = (counter) =>
    after.nodes.reduce((sum, now) => {
      const then = before.nodes.find((node) => node.node === now.node) ?? now;
      return sum + Math.max(0, Number(now[counter]) - Number(then[counter]));
    }, 0);
  const seconds = (after.time - before.time) / 1000;
  const [reads, writes] = [growth("reads"), growth("writes")];
  return {
    throughput: { reads: reads / seconds, writes: writes / seconds },
    latency: {
      reads: reads ? growth("readNanos") / reads / 1e6 : null,
      writes: writes ? growth("writeNanos") / writes / 1e6 : null,
    },
  };
}
