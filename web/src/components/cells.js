// A row of bits or counters that wraps, with connectors from a word to its positions.
import { html, nothing, svg } from "lit-html";
import { keyed } from "lit-html/directives/keyed.js";

/**
 * @typedef {object} Cell
 * @property {number} value
 * @property {string} [mark] a class: "touched", "match", "zero" or "unread"
 * @property {number} [owners] the words that set it
 */

/** The viewport widths from which a row has 32 and 16 cells; below them it has 8. */
export const BREAKPOINTS = [matchMedia("(width >= 66rem)"), matchMedia("(width >= 38rem)")];

const MAX_DOTS = 4;
/** @type {Record<string, string>} */
const SYMBOLS = { match: "✓", zero: "✕" };

/** @param {number} count */
function getColumnCount(count) {
  const maxColumns = BREAKPOINTS[0].matches ? 32 : BREAKPOINTS[1].matches || count > 64 ? 16 : 8;
  return Math.min(maxColumns, count);
}

/**
 * @param {Cell} cell
 * @param {number} index
 */
const renderCell = ({ value, mark = "", owners = 0 }, index) =>
  html`<div class="cell ${value > 0 ? "set" : ""} ${mark}">
    <b>${value}<i>${owners > 1 ? "•".repeat(Math.min(owners, MAX_DOTS)) : ""}</i></b>
    <small>${index}</small>
    ${SYMBOLS[mark] ? html`<em>${SYMBOLS[mark]}</em>` : nothing}
  </div>`;

/**
 * Drawn in units of one cell, from a point one row above the middle of the first row.
 * @param {Cell[]} cells
 * @param {number} columns
 */
function renderConnectors(cells, columns) {
  const paths = cells.map(({ mark }, i) => {
    if (!mark) return nothing;
    const row = Math.floor(i / columns);
    const centerX = (i % columns) + 0.5;
    // A connector to a lower row follows the gap beside its column, so it crosses no other cell.
    const x = row === 0 ? centerX : centerX - 0.5;
    const lastSegment = row === 0 ? "V0" : `V${row - 0.15}Q${x} ${row} ${x + 0.2} ${row + 0.1}`;
    const sourceX = columns / 2;
    return svg`<path class=${mark} d="M${sourceX} -1C${sourceX} -.3 ${x} -.8 ${x} -.1${lastSegment}" />`;
  });
  const rows = Math.ceil(cells.length / columns);
  return html`<svg class="connectors" viewBox="0 -1 ${columns} ${rows + 1}" preserveAspectRatio="none">${paths}</svg>`;
}

/**
 * @param {Cell[]} cells
 * @param {string} label the prefix of the accessible name
 * @param {string} [word] the source of the connectors; if undefined, no space is reserved
 */
export function renderCells(cells, label, word) {
  const columns = getColumnCount(cells.length);
  const source = keyed(
    word,
    html`${renderConnectors(cells, columns)}${word ? html`<bdi class="source">${word}</bdi>` : nothing}`,
  );
  return html`<div class="cells ${word === undefined ? "" : "connected"}" style="--columns: ${columns}"
    role="img" aria-label="${label}: ${cells.map(({ value }) => value).join(" ")}">
    ${word === undefined ? nothing : source} ${cells.map(renderCell)}
  </div>`;
}
