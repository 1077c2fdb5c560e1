// A false-positive rate, on a log scale, against one setting. Positions are percentages, so the
// chart is resizable while its text and markers have a fixed size.
import { html, nothing, svg } from "lit-html";
import { formatPercent, createRange } from "../format.js";

/** @typedef {{ x: number, rate: number, low: number, high: number }} Point */

/**
 * @param {object} chart
 * @param {string} chart.label
 * @param {number} chart.decades the powers of ten below 100% on the y axis
 * @param {{ x: number, rate: number }[]} chart.curve from the left edge to the right
 * @param {Point[]} chart.points
 * @param {number} chart.current the highlighted x, which must be in `curve`
 * @param {number[]} chart.ticks
 * @param {(x: number) => string} chart.format
 */
export function renderFprChart({ label, decades, curve, points, current, ticks, format }) {
  const [left, right] = [curve[0].x, curve[curve.length - 1].x];
  const scaleX = (/** @type {number} */ x) => (100 * (x - left)) / (right - left);
  const scaleY = (/** @type {number} */ rate) => Math.min(100, (-100 * Math.log10(rate)) / decades);

  const renderGridLine = (/** @type {number} */ rate) => svg`
    <line class="grid" x1="0" x2="100%" y1="${scaleY(rate)}%" y2="${scaleY(rate)}%" />
    <text x="-10" y="${scaleY(rate)}%" dy=".32em" text-anchor="end">${formatPercent(rate)}</text>`;
  const renderTick = (/** @type {number} */ x) =>
    svg`<text x="${scaleX(x)}%" y="100%" dy="1.5em" text-anchor="middle">${format(x)}</text>`;
  // The label is offset towards the center of the chart, on the side that avoids the curve.
  const renderValueLabel = (/** @type {number} */ x, /** @type {number} */ rate) => {
    const side = scaleX(x) > 50 ? -1 : 1;
    const index = curve.findIndex((point) => point.x === x);
    const isDecreasing = curve[index + 3 * side].rate < curve[index].rate;
    return svg`<text x=${8 * side} y="${scaleY(rate)}%" dy=${isDecreasing ? "-.6em" : "1.4em"}
      text-anchor=${side < 0 ? "end" : "start"}>${formatPercent(rate)}</text>`;
  };
  // With zero false positives there is only an upper bound: an error bar without a marker.
  const renderPoint = (/** @type {Point} */ { x, rate, low, high }) => svg`
    <svg class="point ${x === current ? "current" : ""}" x="${scaleX(x)}%">
      <title>${format(x)}: between ${formatPercent(low)} and ${formatPercent(high)}</title>
      <line y1="${scaleY(low)}%" y2="${scaleY(high)}%" />
      ${[low, high].map((end) => svg`<line x1="-6" x2="6" y1="${scaleY(end)}%" y2="${scaleY(end)}%" />`)}
      ${rate > 0 ? svg`<circle cy="${scaleY(rate)}%" r=${x === current ? 5 : 3} />` : nothing}
      ${x === current ? renderValueLabel(x, rate) : nothing}
    </svg>`;

  return html`<div class="chart">
    <svg role="img" aria-label=${label}>
      ${createRange(0, decades).map((power) => renderGridLine(10 ** -power))} ${ticks.map(renderTick)}
      <line class="cursor" x1="${scaleX(current)}%" x2="${scaleX(current)}%" y1="0" y2="100%" />
      <svg viewBox="0 0 100 100" preserveAspectRatio="none">
        <polyline class="curve" points=${curve.map(({ x, rate }) => `${scaleX(x)},${scaleY(rate)}`).join(" ")} />
      </svg>
      ${points.map(renderPoint)}
    </svg>
  </div>`;
}
