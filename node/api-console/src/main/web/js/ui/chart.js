// A line chart of the last two minutes.

import { clock, number } from "../format.js";
import { onThemeChange } from "../theme.js";
import { card } from "./controls.js";
import { h, render } from "./dom.js";

export const CHART_SECONDS = 120;
const HEIGHT = 132;
const COLOURS = 6;

/** @typedef {{time: number, values: Record<string, number | null>}} Sample the time is in epoch milliseconds */

export class Chart {
  #area = h("div", { class: "plot", role: "img" });
  #legend = h("div", { class: "row legend" });
  #format;
  #names = "";
  /** @type {InstanceType<typeof uPlot> | undefined} */
  #plot;

  /** @param {string} title @param {(value: number) => string} format @param {AbortSignal} signal */
  constructor(title, format, signal) {
    this.#format = format;
    this.#area.ariaLabel = `${title} over the last two minutes`;
    this.element = card("chart", title, this.#legend, this.#area);
    onThemeChange(signal, () => this.#plot?.redraw());
    const resizing = new ResizeObserver(() => this.#plot?.setSize(this.#size()));
    resizing.observe(this.#area);
    signal.addEventListener("abort", () => {
      resizing.disconnect();
      this.#plot?.destroy();
    });
  }

  /** @param {string[]} names @param {Sample[]} samples */
  draw(names, samples) {
    if (!this.#plot || this.#names !== names.join()) {
      this.#names = names.join();
      this.#plot?.destroy();
      this.#plot = new uPlot(this.#options(names), [[]], this.#area);
    }
    this.#plot.setData([
      samples.map((sample) => sample.time / 1000),
      ...names.map((name) => samples.map((sample) => sample.values[name] ?? null)),
    ]);
    const entries = names.map((name, index) => {
      const latest = samples.at(-1)?.values[name] ?? null;
      const value = h("b", {}, latest === null ? "–" : this.#format(latest));
      return h("span", { vars: { tone: seriesColour(index) } }, `${name} `, value);
    });
    render(this.#legend, entries);
  }

  #size() {
    return { width: this.#area.clientWidth, height: HEIGHT };
  }

  /** @param {string[]} names @returns {import("uplot").Options} */
  #options(names) {
    const axis = {
      stroke: () => this.#resolve("var(--muted)"),
      grid: { stroke: () => this.#resolve("var(--line)"), width: 1 },
      ticks: { show: false },
      font: "11px Inter, system-ui, sans-serif",
    };
    const lines = names.map((_, index) => ({
      stroke: () => this.#resolve(seriesColour(index)),
      width: 1.75,
      points: { show: false },
    }));
    return {
      ...this.#size(),
      legend: { show: false },
      cursor: { show: false },
      padding: [8, 24, 0, 0],
      scales: {
        x: { range: () => [Date.now() / 1000 - CHART_SECONDS, Date.now() / 1000] },
        y: { range: (_plot, _least, most) => [0, Math.max(1, most * 1.1)] },
      },
      axes: [
        { ...axis, size: 22, space: 80, values: (_plot, times) => times.map((time) => clock(time * 1000)) },
        { ...axis, size: 46, space: 22, values: (_plot, values) => values.map(number) },
      ],
      series: [{}, ...lines],
    };
  }

  /** A canvas knows nothing of the theme. @param {string} colour */
  #resolve(colour) {
    this.#area.style.color = colour;
    return getComputedStyle(this.#area).color;
  }
}

/** @param {number} index */
function seriesColour(index) {
  return `var(--series-${index % COLOURS})`;
}
