// The last card of lesson 6: a small fuse filter, solved one word at a time.
import { html, nothing } from "lit-html";
import {
  renderButton,
  renderFigure,
  renderLegend,
  renderSlider,
  renderStatus,
} from "../components/controls.js";
import { createRange, formatRoundedPercent, joinList, renderKey } from "../format.js";
import { createNumberField, readState, updateState } from "../state.js";
import { WORDS } from "../words.js";

/** @import { Status } from "../components/controls.js" */
/** @import { Library } from "../library/library.js" */

const SLOT_COUNT = 24;
const SLOT_BITS = 4;
const WORD_COUNT = 20;
const TRAILER_BITS = 64;
const SPEC = `fuse:fp_bits=${SLOT_BITS},arity=3`;
const PROBE_COUNT = 200_000;
const SHORT_WORDS = WORDS.filter((word) => word.length <= 4);
const STORED_WORDS = SHORT_WORDS.slice(0, WORD_COUNT);
const ABSENT_WORDS = SHORT_WORDS.slice(WORD_COUNT);

export const solverFields = {
  solved: createNumberField(createRange(0, WORD_COUNT), 0),
  /** The position in ABSENT_WORDS, from 1, of the word to look up; 0 for none. */
  stranger: createNumberField(createRange(0, ABSENT_WORDS.length), 0),
};

/**
 * @param {Library} library
 * @param {number} seed
 */
const createEmptyFilter = (library, seed) =>
  library.createFilter(SPEC, SLOT_COUNT * SLOT_BITS + TRAILER_BITS, { seed });

/**
 * The first seed for which peeling succeeds, as a fuse build retries with new hashes.
 * @param {Library} library
 */
function findSolveOrder(library) {
  for (let seed = 0; ; seed++) {
    using filter = createEmptyFilter(library, seed);
    const order = filter.peelWords(STORED_WORDS);
    if (order) return { seed, order };
  }
}

/** @param {Library} library */
function computeModel(library) {
  const { solved, stranger } = readState(solverFields);
  const { seed, order } = findSolveOrder(library);
  using filter = createEmptyFilter(library, seed);
  for (const { word, slot } of order.slice(0, solved)) filter.solveSlot(word, slot);

  const createRow = (/** @type {{ word: string, slot?: number }} */ { word, slot }) => {
    // In an empty table, the value that solves a word is its fingerprint.
    using empty = createEmptyFilter(library, seed);
    const positions = filter.getPositions(word);
    const fingerprint = empty.solveSlot(word, positions[0]);
    return { word, slot, positions, fingerprint, isFound: filter.contains(word) };
  };
  const rows = order.map(createRow);
  const isComplete = solved === WORD_COUNT;
  const query =
    isComplete && stranger > 0 ? createRow({ word: ABSENT_WORDS[stranger - 1] }) : undefined;
  return {
    solved,
    stranger,
    seed,
    rows,
    query,
    activeRow: query ?? (solved > 0 ? rows[solved - 1] : undefined),
    slots: filter.getCells(SLOT_COUNT, SLOT_BITS),
    fpr: isComplete ? filter.sampleFpr(PROBE_COUNT) : undefined,
  };
}

/** @typedef {ReturnType<typeof computeModel>} Model */
/** @typedef {Model["rows"][number]} Row */

/** @param {number} value */
const formatBinary = (value) => value.toString(2).padStart(SLOT_BITS, "0");

/**
 * @param {Model} model
 * @returns {Status}
 */
function describeStatus({ solved, query, activeRow, slots }) {
  if (!activeRow) {
    const text = "Each word has a ringed slot that no word above it reads. Start at the top.";
    return { tone: "plain", title: "Nothing is solved yet.", text };
  }
  const { word, slot, positions, fingerprint, isFound } = activeRow;
  const values = positions.map((position) => slots[position]);
  const equation = html`<code class="equation">${positions.map((position, i) => [
    i > 0 ? " xor " : "",
    position === slot ? html`<b>${formatBinary(values[i])}</b>` : formatBinary(values[i]),
  ])} = ${formatBinary(values.reduce((a, b) => a ^ b))}</code>`;
  if (query) {
    const text = html`${renderKey(word)} was never stored. Its fingerprint is
      <code>${formatBinary(fingerprint)}</code>, and slots ${joinList(positions)} give ${equation}`;
    return isFound
      ? { tone: "false", title: "A false positive.", text }
      : { tone: "no", title: "Certainly absent.", text };
  }
  const text = html`Slot ${slot} is set so that slots ${joinList(positions)} give the fingerprint of
    ${renderKey(word)}: ${equation}`;
  return solved === WORD_COUNT
    ? { tone: "yes", title: "All are solved.", text }
    : { tone: "plain", title: html`Solved ${renderKey(word)}.`, text };
}

/** @param {Model} model */
function renderMatrix({ solved, rows, query, activeRow, slots }) {
  const assignedSlots = rows.slice(0, solved).map(({ slot }) => slot);
  const getColumnClass = (/** @type {number} */ slot) =>
    activeRow?.positions.includes(slot) ? "active" : "";
  const renderSlot = (/** @type {number} */ value, /** @type {number} */ slot) =>
    html`<span class="column ${getColumnClass(slot)} ${assignedSlots.includes(slot) ? "assigned" : ""}">
      <small>${slot}</small>
      ${[...formatBinary(value)].map((bit) => html`<b class=${bit === "1" ? "set" : ""}>${bit}</b>`)}
    </span>`;
  const renderRow = (/** @type {Row} */ row, /** @type {string} */ rowClass) =>
    html`<div class="row ${rowClass} ${row === activeRow ? "active" : ""}">
      <span class="word">${row.word}</span>
      ${slots.map(
        (_, slot) =>
          html`<span class="column ${getColumnClass(slot)}">${
            row.positions.includes(slot)
              ? html`<i class=${slot === row.slot ? "pivot" : ""}></i>`
              : nothing
          }</span>`,
      )}
      <span class="fingerprint">${formatBinary(row.fingerprint)}<em class=${row.isFound ? "yes" : "no"}>${row.isFound ? "✓" : "✕"}</em></span>
    </div>`;
  return html`<div class="matrix" style="--columns: ${SLOT_COUNT}" role="img"
    aria-label="${solved} of ${WORD_COUNT} words are solved. The slots: ${slots.map(formatBinary).join(" ")}">
    <div class="row table"><span class="note">slots</span>${slots.map(renderSlot)}<span class="note">finger&shy;print</span></div>
    ${rows.map((row, i) => renderRow(row, i < solved ? "solved" : "pending"))}
    ${query ? renderRow(query, "query") : nothing}
  </div>`;
}

/** @param {Library} library */
export function renderSolverCard(library) {
  const model = computeModel(library);
  const { solved, stranger, seed, fpr } = model;
  const tableBits = SLOT_COUNT * SLOT_BITS;
  const bloomFpr = library.getModelFpr({ spec: "classic", bits: tableBits, keys: WORD_COUNT });
  const solveNext = () => updateState({ solved: solved + 1, stranger: undefined });
  const queryNext = () =>
    updateState({ solved: WORD_COUNT, stranger: (stranger % ABSENT_WORDS.length) + 1 });
  return html`<section class="card solver">
    <div class="introduction">
      <h2>Solve a static filter</h2>
      <p>A word hashes to three slots and a ${SLOT_BITS}-bit fingerprint. The answer is “maybe” if the
        slots, combined with <b>xor</b>, equal the fingerprint. Since all the words are known, they can be
        put in an order in which each one sets a single slot and disturbs no word before it.</p>
    </div>
    <div class="controls">
      ${renderSlider({ name: "solved", field: solverFields.solved, value: solved, label: "Words solved", format: (count) => `${count} of ${WORD_COUNT}` })}
      <div class="actions">
        ${renderButton("Solve the next", solved < WORD_COUNT && solveNext, "primary")}
        ${renderButton("Try a stranger", queryNext)}
      </div>
      ${renderStatus(describeStatus(model))}
    </div>
    <div class="diagram">
      ${renderMatrix(model)}
      ${renderLegend([
        ["reads", "a slot that it reads"],
        ["pivot", "the slot that it sets"],
      ])}
    </div>
    <dl class="figures">
      ${renderFigure("This filter’s rate", fpr === undefined ? "unsolved" : formatRoundedPercent(fpr), `1 stranger in ${2 ** SLOT_BITS} matches`)}
      ${renderFigure("A Bloom filter’s", formatRoundedPercent(bloomFpr), `for ${WORD_COUNT} words in the same ${tableBits} bits`)}
    </dl>
    <p class="conclusion"><b>A word costs one slot of ${SLOT_BITS} bits, which is exactly the bound.</b> The only waste
      is the spare slots: ${SLOT_COUNT - WORD_COUNT} of ${SLOT_COUNT} here, and almost none in <code>ribbon</code>. A Bloom filter sets
      bits without knowing what comes next, and spends 1.44 times the bound. So knowing the keys first saves
      nearly a third. If the words have no such order, the build hashes them anew: this was try ${seed + 1}.</p>
  </section>`;
}
