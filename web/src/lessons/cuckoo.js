// The second half of lesson 4: a cuckoo filter, whose moves are found by comparing its table
// before and after an add.
import { html, nothing, svg } from "lit-html";
import { renderKey, joinList, createRange } from "../format.js";
import { renderButton, renderStatus } from "../components/controls.js";
import { readState, updateState, createListField } from "../state.js";
import { WORDS } from "../words.js";

/** @import { Library } from "../library/library.js" */
/** @import { Status } from "../components/controls.js" */

const [BUCKETS, SLOTS] = [8, 2];
const SPEC = `cuckoo:fp_bits=8,bucket=${SLOTS}`;
const STASH_BITS = 512;
const TABLE_BITS = BUCKETS * SLOTS * 8 + STASH_BITS;
const CANDIDATE_WORDS = WORDS.slice(0, 14);

/** Each step adds its word or, if the word is in, removes it. */
export const cuckooFields = { step: createListField(CANDIDATE_WORDS.slice(0, 7)) };

/** @typedef {{ word: string, fingerprint: number, buckets: number[] }} Entry */

/**
 * A word's fingerprint is the one byte that it leaves in an empty filter.
 * @param {Library} library
 * @param {string} word
 * @returns {Entry}
 */
function createEntry(library, word) {
  using filter = library.createFilter(SPEC, TABLE_BITS);
  filter.add(word);
  const fingerprint = Math.max(...filter.getCells(BUCKETS * SLOTS, 8));
  return { word, fingerprint, buckets: filter.getPositions(word) };
}

/**
 * @param {Library} library
 * @param {Entry[]} entries
 * @param {string[]} steps
 */
function replaySteps(library, entries, steps) {
  using filter = library.createFilter(SPEC, TABLE_BITS);
  /** @type {Set<string>} */
  const stored = new Set();
  for (const word of steps) {
    if (stored.delete(word)) filter.remove(word);
    else if (filter.add(word)) stored.add(word);
  }
  const slots = filter
    .getCells(BUCKETS * SLOTS, 8)
    .map((fingerprint, slot) =>
      entries.find(
        (entry) =>
          stored.has(entry.word) &&
          entry.fingerprint === fingerprint &&
          entry.buckets.includes(Math.floor(slot / SLOTS)),
      ),
    );
  const bucketByWord = new Map(
    slots.flatMap((entry, slot) => (entry ? [[entry.word, Math.floor(slot / SLOTS)]] : [])),
  );
  return {
    stored,
    slots,
    bucketByWord,
    found: [...stored].filter((word) => filter.contains(word)).length,
  };
}

/**
 * The table after the steps, and what the last one did.
 * @param {Library} library
 * @param {Entry[]} entries
 * @param {string[]} steps
 */
function computeModel(library, entries, steps) {
  const before = replaySteps(library, entries, steps.slice(0, -1));
  const after = replaySteps(library, entries, steps);
  const moves = [...before.bucketByWord].flatMap(([word, from]) => {
    const to = after.bucketByWord.get(word);
    return to === undefined || to === from ? [] : [{ word, from, to }];
  });
  const stashed = [...after.stored].filter((word) => !after.bucketByWord.has(word));
  return { ...after, moves, stashed, latest: entries.find(({ word }) => word === steps.at(-1)) };
}

/** @typedef {ReturnType<typeof computeModel>} Model */

/**
 * @param {Model} model
 * @returns {Status}
 */
function describeStatus({ stored, bucketByWord, moves, stashed, latest, found }) {
  if (!latest) return { tone: "plain", title: "The filter is empty.", text: "Add a word." };
  const word = renderKey(latest.word);
  const summary = html`Words found: ${found} of ${stored.size}.
    ${stashed.length > 0 ? html`No bucket has room for ${joinList(stashed.map(renderKey))}, kept in a small stash.` : nothing}`;
  if (!stored.has(latest.word)) {
    return {
      tone: "yes",
      title: html`Removed ${word}.`,
      text: html`Only its own fingerprint was erased. ${summary}`,
    };
  }
  const [first, second] = latest.buckets;
  const choice =
    first === second
      ? `By chance, both of its buckets are ${first}.`
      : `Its buckets are ${first} and ${second}.`;
  if (moves.length === 0) {
    const location = bucketByWord.has(latest.word)
      ? `Bucket ${bucketByWord.get(latest.word)} had room.`
      : "";
    return {
      tone: "plain",
      title: html`Added ${word}.`,
      text: html`${choice} ${location} ${summary}`,
    };
  }
  const moved = moves.map(
    (move) => html`${renderKey(move.word)} from bucket ${move.from} to ${move.to}`,
  );
  return {
    tone: "yes",
    title: html`Added ${word} by eviction.`,
    text: html`${choice} No slot was free, so the filter moved ${joinList(moved)}. ${summary}`,
  };
}

/** @param {Model} model */
function renderBuckets({ slots, moves, latest }) {
  const renderSlot = (/** @type {Entry | undefined} */ entry) => {
    if (!entry) return html`<td class="slot"><span class="visually-hidden">empty</span></td>`;
    const mark =
      entry === latest ? "touched" : moves.some(({ word }) => word === entry.word) ? "moved" : "";
    return html`<td class="slot set ${mark}"><b>${entry.fingerprint.toString(16).padStart(2, "0")}</b> ${entry.word}</td>`;
  };
  // One unit is a fortieth of a row's height.
  const renderArrow = (/** @type {Model["moves"][number]} */ { from, to }) => {
    const [start, end] = [from * 40 + 24, to * 40 + 16];
    const controlX = 28 + 4 * Math.abs(to - from);
    return svg`<path d="M4 ${start}h10C${controlX} ${start} ${controlX} ${end} 14 ${end}h-10m6 -5l-6 5l6 5" />`;
  };
  return html`<div class="buckets">
    <table aria-label="The cuckoo filter's buckets">
      ${createRange(0, BUCKETS - 1).map(
        (bucket) => html`<tr class=${latest?.buckets.includes(bucket) ? "candidate" : ""}>
          <th scope="row">${bucket}</th>
          ${slots.slice(bucket * SLOTS, (bucket + 1) * SLOTS).map(renderSlot)}
        </tr>`,
      )}
    </table>
    <svg viewBox="0 0 48 ${BUCKETS * 40}" aria-hidden="true">${moves.map(renderArrow)}</svg>
  </div>`;
}

/** @param {Library} library */
export function renderCuckooCard(library) {
  const entries = CANDIDATE_WORDS.map((word) => createEntry(library, word));
  const steps = readState(cuckooFields).step.filter((word) => CANDIDATE_WORDS.includes(word));
  const model = computeModel(library, entries, steps);
  const appendStep = (/** @type {string} */ word) => updateState({ step: [...steps, word] });
  const next = CANDIDATE_WORDS.find((word) => !model.stored.has(word));
  return html`<section class="card cuckoo">
    <div>
      <h2>Cuckoo: one fingerprint for each word</h2>
      <p>A cuckoo filter stores a short <b>fingerprint</b> of each word in one of two buckets.
        Nothing is shared, so removing is safe. If both buckets are full, the newcomer evicts a
        fingerprint to <i>its</i> other bucket.</p>
      <p>Keep adding until that happens. The highlighted words are in the filter: choose one to remove it.</p>
      <div class="chips" role="group" aria-label="Words in the cuckoo filter">
        ${CANDIDATE_WORDS.map(
          (
            word,
          ) => html`<button type="button" class="chip member" aria-pressed=${model.stored.has(word)}
            @click=${() => appendStep(word)}>${word}</button>`,
        )}
      </div>
      <div class="actions">
        ${renderButton("Add the next word", next !== undefined && (() => appendStep(next)), "primary")}
        ${renderButton("Undo", steps.length > 0 && (() => updateState({ step: steps.slice(0, -1) })))}
        ${renderButton("Start again", () => updateState({ step: undefined }), "link")}
      </div>
    </div>
    ${renderBuckets(model)} ${renderStatus(describeStatus(model))}
  </section>`;
}
