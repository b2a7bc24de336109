// Draws the regions on an orbit, with the state of each link.

import { millis } from "../format.js";
import { svg } from "../ui/dom.js";

const [WIDTH, HEIGHT, RADIUS] = [440, 216, 31];
const ORBIT = { cx: WIDTH / 2, cy: HEIGHT / 2, rx: 150, ry: 70 };

/** @typedef {{name: string, x: number, y: number}} Point */

/** @param {ClusterStatus} status */
export function regionMap({ regions, faults, writeRegion }) {
  const points = regions.map(({ name }, index) => {
    const angle = 2 * Math.PI * (index / regions.length) - (regions.length === 2 ? Math.PI : Math.PI / 2);
    const reach = regions.length === 1 ? 0 : 1;
    return { name, x: ORBIT.cx + reach * ORBIT.rx * Math.cos(angle), y: ORBIT.cy + reach * ORBIT.ry * Math.sin(angle) };
  });
  const links = points.flatMap((from, index) =>
    points
      .slice(index + 1)
      .map((to) =>
        to.name === writeRegion ? link(to, from, faults, true) : link(from, to, faults, from.name === writeRegion),
      ),
  );
  const planets = regions.map(({ name, healthy }, index) =>
    svg(
      "g",
      {
        class: `planet ${name === writeRegion ? "writer" : ""} ${healthy ? "" : "lost"}`,
        transform: `translate(${points[index].x} ${points[index].y})`,
      },
      svg("circle", { r: RADIUS }),
      svg("text", { textLength: name.length > 8 && 2 * RADIUS - 8, lengthAdjust: "spacingAndGlyphs" }, name),
    ),
  );
  const label = `Links between regions. ${writeRegion} takes the writes.`;
  return svg(
    "svg",
    { class: "map", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label },
    svg("ellipse", { class: "orbit", ...ORBIT }),
    links,
    planets,
  );
}

/** @param {Point} from @param {Point} to @param {Fault[]} faults @param {boolean} ships whether the log flows along it */
function link(from, to, faults, ships) {
  const ends = [from.name, to.name];
  const own = faults.filter(({ a = "", b }) => ends.includes(a) && (!b || ends.includes(b)));
  const cut = own.some((fault) => fault.kind !== "DELAY");
  const delay = own.find((fault) => fault.kind === "DELAY");
  const label = cut ? "cut" : delay && millis(delay.roundTripMillis ?? 0);
  return svg(
    "g",
    { class: `link ${cut ? "cut" : delay ? "slow" : ""} ${ships ? "ships" : ""}` },
    svg("line", { x1: from.x, y1: from.y, x2: to.x, y2: to.y }),
    label && svg("text", { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 }, label),
  );
}
