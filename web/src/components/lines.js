// A table of bits drawn by cache line. A line is a tile of 16 rows, each a 32-bit word.
import { html, nothing, svg } from "lit-html";
import { createRange } from "../format.js";

const [COLUMNS, ROWS, GAP] = [32, 16, 4];
const [TILE_COLUMNS, TILE_ROWS] = [6, 4];
const LINE_BITS = COLUMNS * ROWS;
export const TABLE_BITS = TILE_COLUMNS * TILE_ROWS * LINE_BITS;

/** @param {number} bit */
const getLineIndex = (bit) => Math.floor(bit / LINE_BITS);

/** @param {number[]} positions */
export const getLineIndices = (positions) => [...new Set(positions.map(getLineIndex))];

/** @param {number} bit */
const getTileCoordinates = (bit) => [bit % COLUMNS, Math.floor((bit % LINE_BITS) / COLUMNS)];

/**
 * @param {number[]} bits the whole table's
 * @param {number[]} positions
 * @param {number} line
 * @param {{ side: number, radius: number }} sizes of a set bit's square and of a key's dot
 */
function renderTile(bits, positions, line, { side, radius }) {
  const linePositions = positions.filter((bit) => getLineIndex(bit) === line);
  const squares = bits
    .slice(line * LINE_BITS, (line + 1) * LINE_BITS)
    .map((set, bit) => (set ? `M${getTileCoordinates(bit)}h${side}v${side}h-${side}z` : ""));
  return svg`<g class=${linePositions.length > 0 ? "fetched" : nothing}>
    <rect x="-.6" y="-.6" width=${COLUMNS + side + 0.2} height=${ROWS + side + 0.2} rx=".8" />
    <path d=${squares.join("")} />
    ${linePositions.map(getTileCoordinates).map(([x, y]) => svg`<circle cx=${x + side / 2} cy=${y + side / 2} r=${radius} />`)}
  </g>`;
}

/**
 * @param {number[]} bits
 * @param {number[]} positions
 */
export function renderTable(bits, positions) {
  const [width, height] = [COLUMNS + GAP, ROWS + GAP];
  return html`<svg class="lines whole" viewBox="-1 -1 ${TILE_COLUMNS * width - 2} ${TILE_ROWS * height - 2}"
    role="img" aria-label="Cache lines read: ${getLineIndices(positions).join(", ")}">
    ${createRange(0, TILE_COLUMNS * TILE_ROWS - 1).map(
      (
        line,
      ) => svg`<svg x=${(line % TILE_COLUMNS) * width} y=${Math.floor(line / TILE_COLUMNS) * height}>
        ${renderTile(bits, positions, line, { side: 1, radius: 1.6 })}
      </svg>`,
    )}
  </svg>`;
}

/**
 * The first line that the lookup reads.
 * @param {number[]} bits
 * @param {number[]} positions
 */
export const renderFirstLine = (bits, positions) =>
  html`<svg class="lines zoomed" viewBox="-1 -1 ${COLUMNS + 2} ${ROWS + 2}" aria-hidden="true">
    ${renderTile(bits, positions, getLineIndex(positions[0]), { side: 0.8, radius: 0.62 })}
  </svg>`;
