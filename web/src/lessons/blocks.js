// Lesson 3: the same keys in three layouts, drawn by cache line.
import { html } from "lit-html";
import {
  formatCount,
  formatPercent,
  formatPlural,
  createRange,
  formatRoundedPercent,
} from "../format.js";
import { PENDING, renderFigure, renderLegend, renderSlider } from "../components/controls.js";
import { TABLE_BITS, renderFirstLine, getLineIndices, renderTable } from "../components/lines.js";
import { readState, createNumberField } from "../state.js";

/** @import { Library } from "../library/library.js" */
/** @import { Lesson } from "../page.js" */

const LAYOUTS = [
  { name: "classic", spec: "classic:k=8", blockBits: 512, rule: "8 bits anywhere in the table" },
  {
    name: "blocked",
    spec: "blocked:k=8,block_bits=512",
    blockBits: 512,
    rule: "8 bits within one cache line",
  },
  {
    name: "simd",
    spec: "simd:k=8,word_bits=32",
    blockBits: 256,
    rule: "1 bit in each of 8 rows: half a cache line",
  },
];

const BITS_PER_KEY = [8, 12, 16];

const fields = {
  key: createNumberField(createRange(0, TABLE_BITS / BITS_PER_KEY[0] - 1), 0),
  room: createNumberField(BITS_PER_KEY, 12),
};

/**
 * @param {Library} library
 * @param {(typeof LAYOUTS)[number]} layout
 * @param {number} keys
 * @param {number} key
 */
function renderLookupPanel(library, { name, spec, rule }, keys, key) {
  using filter = library.createFilter(spec, TABLE_BITS, { keys });
  const positions = filter.getPositions(key);
  const bits = filter.getCells(TABLE_BITS);
  return html`<div class="panel">
    <h3><code>${name}</code> <output>reads ${formatPlural(getLineIndices(positions).length, "line")}</output>
      <span>${rule}</span></h3>
    ${renderTable(bits, positions)} ${renderFirstLine(bits, positions)}
  </div>`;
}

/**
 * @param {string} style
 * @param {string} label
 * @param {number[]} heights from 0 to 1
 */
const renderBars = (style, label, heights) =>
  html`<div class="bars ${style}" role="img" aria-label=${label}>
    ${heights.map((height) => html`<i style="--fraction: ${height}"></i>`)}
  </div>`;

/**
 * @param {Library} library
 * @param {number} keys
 */
function renderFillPanels(library, keys) {
  const filters = LAYOUTS.map(({ spec }) => ({ spec, bits: TABLE_BITS, keys }));
  const allStats = LAYOUTS.map(({ blockBits }, i) =>
    library.getResult("measureBlocks", { ...filters[i], blockBits }),
  );
  // Blocks differ in size, so a bar's area, not its height, is its false positives.
  const densities = allStats.map(
    (stats) => stats?.blocks.map((block) => block.falsePositives * stats.blocks.length) ?? [],
  );
  const maxDensity = Math.max(...densities.flat());

  return LAYOUTS.map(({ name }, i) => {
    const stats = allStats[i];
    const fills = stats?.blocks.map(({ fill }) => fill) ?? [];
    const fillRange = stats
      ? `${formatRoundedPercent(fills[0])} to ${formatRoundedPercent(fills[fills.length - 1])} full`
      : PENDING;
    const topQuartileNote = stats
      ? `The fullest quarter causes ${formatRoundedPercent(stats.topQuartileFraction)} of them`
      : PENDING;
    const measured = library.getResult("measureFpr", { ...filters[i], run: 0 });
    return html`<div class="panel">
      <h3><code>${name}</code> <span>${fillRange}</span></h3>
      <p class="note">Bits set in each block, emptiest first</p>
      ${renderBars("fills", `Blocks are ${fillRange}`, fills)}
      <p class="note">False positives in those blocks</p>
      ${renderBars(
        "false-positives",
        "False positives by block",
        densities[i].map((density) => density / maxDensity),
      )}
      <p class="note">${topQuartileNote}</p>
      <dl class="figures">
        ${renderFigure("False-positive rate", formatPercent(library.getModelFpr(filters[i])), measured ? `by the formula; measured ${formatPercent(measured.low)} to ${formatPercent(measured.high)}` : PENDING)}
      </dl>
    </div>`;
  });
}

/** @param {Library} library */
function renderBody(library) {
  const { room, key: requestedKey } = readState(fields);
  const keys = TABLE_BITS / room;
  const keyField = { ...fields.key, steps: fields.key.steps.slice(0, keys) };
  const key = Math.min(requestedKey, keys - 1);
  return html`<section class="card">
      <div class="heading">
        <h2>The gain: fewer trips to memory</h2>
        ${renderSlider({ name: "key", field: keyField, value: key, label: `Look up one of ${formatCount(keys)} keys`, format: (n) => `key ${n}` })}
      </div>
      <div class="panels lookups">${LAYOUTS.map((layout) => renderLookupPanel(library, layout, keys, key))}</div>
      <div class="card-footer">
        ${renderLegend([
          ["line", "a cache line of 512 bits"],
          ["fetched", "read by this lookup"],
          ["probe", "a bit of this key"],
        ])}
        <p class="note">The close-up is the first line read. A row of it is a 32-bit word, and a <code>simd</code> block is its upper or lower half.</p>
      </div>
    </section>
    <section class="card">
      <div class="heading">
        <h2>The price: uneven blocks</h2>
        ${renderSlider({ name: "room", field: fields.room, value: room, label: "Bits per key" })}
      </div>
      <p>Keys fall into blocks at random, so some blocks get more than their share. A crowded block
        errs far more than a roomy one can make up for.</p>
      <div class="panels">${renderFillPanels(library, keys)}</div>
      <p class="note">The bars show the tables above; <code>classic</code> has no blocks, and is cut
        into cache lines. <code>simd</code> has twice as many blocks, of 256 bits each. “Measured” is a 95% interval over many such tables.</p>
    </section>`;
}

/** @type {Lesson} */
export default {
  id: "blocks",
  name: "Blocks",
  title: "Keep a key’s bits together",
  lead: html`A processor fetches memory 64 bytes at a time, one <b>cache line</b>, and in a large
    filter those fetches are most of the cost. Here are the same keys, in the same memory, laid out
    three ways.`,
  fields,
  renderBody,
  exercises: [
    {
      question: "Step through some keys. Does “blocked” ever read two cache lines?",
      setup: { key: 1 },
      answer:
        "Never: the hash picks the line first, and all eight bits inside it. “simd” goes further: its block is half a line, with one bit in each of its eight 32-bit rows, so a vector instruction tests them all at once.",
    },
    {
      question: "Emptier blocks err less and fuller ones more. Why does it not even out?",
      setup: {},
      card: 1,
      answer:
        "A block’s rate is its fill to the power of 8. A block that is 20% fuller errs 4.3 times as often, and one that is 20% emptier cannot make that up.",
    },
    {
      question: "Compare 8 bits per key with 16. Where do blocks cost more accuracy?",
      setup: { room: 8 },
      card: 1,
      answer:
        "At 16. With fewer keys to a block, chance makes their loads differ more. Blocks are a bargain near 1%, and cost more and more as the rate falls.",
    },
  ],
};
