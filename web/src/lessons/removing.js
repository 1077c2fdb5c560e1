// Lesson 4: clearing bits loses words; counters and a cuckoo filter do not.
import { html } from "lit-html";
import { renderKey, joinList } from "../format.js";
import { renderCells } from "../components/cells.js";
import { renderButton, renderStatus } from "../components/controls.js";
import { readState, updateState, createListField } from "../state.js";
import { WORDS, listUnusedWords } from "../words.js";
import { renderCuckooCard, cuckooFields } from "./cuckoo.js";

/** @import { Filter } from "../library/filter.js" */
/** @import { Library } from "../library/library.js" */
/** @import { Lesson } from "../page.js" */
/** @import { Status } from "../components/controls.js" */

const CELL_COUNT = 32;
const ADDED = WORDS.slice(0, 6);

/**
 * @typedef {{ title: string, spec: string, cellBits: 1 | 4,
 *             remove(filter: Filter, word: string): boolean }} Method
 */

/** @type {Method} */
const CLEARING = {
  title: "Bits: set them back to 0",
  spec: "classic:k=3",
  cellBits: 1,
  remove(filter, word) {
    filter.clearBits(word);
    return true;
  },
};

/** @type {Method} */
const COUNTING = {
  title: "Counters: count back down",
  spec: "counting:k=3",
  cellBits: 4,
  remove: (filter, word) => filter.remove(word),
};

const fields = { remove: createListField([]) };

/**
 * @param {Library} library
 * @param {Method} method
 */
function createFilter(library, { spec, cellBits }) {
  const filter = library.createFilter(spec, CELL_COUNT * cellBits);
  ADDED.forEach((word) => filter.add(word));
  return filter;
}

/**
 * @param {Method} method
 * @param {string[]} removed every word whose removal was requested
 * @param {string[]} refused those for which the removal failed
 * @param {string[]} lost the false negatives among the remaining words
 * @returns {Status}
 */
function describeStatus(method, removed, refused, lost) {
  const renderKeys = (/** @type {string[]} */ words) => joinList(words.map(renderKey));
  const falsePositives = removed.filter((word) => !ADDED.includes(word) && !refused.includes(word));
  const damage = html`The counts taken for ${renderKeys(falsePositives)} belonged to other words.`;
  const refusedAdded = refused.filter((word) => ADDED.includes(word));
  if (refusedAdded.length > 0) {
    const text = html`A counter was already 0, so the other counts stay behind for good. ${damage}
      The counters are damaged${lost.length > 0 ? html`, and ${renderKeys(lost)} cannot be found` : ""}.`;
    return { tone: "no", title: html`Refused to remove ${renderKeys(refusedAdded)}.`, text };
  }
  if (lost.length > 0) {
    const cause =
      method === CLEARING
        ? "A shared bit was cleared. The filter now says “certainly absent” of a word that was added: a false negative."
        : html`${damage} Remove only what you added.`;
    return { tone: "no", title: html`Lost ${renderKeys(lost)}.`, text: cause };
  }
  if (method === COUNTING && falsePositives.length > 0) {
    const text = html`${damage} Another removal can still lose a word.`;
    return { tone: "false", title: "The counters are damaged.", text };
  }
  if (refused.length > 0) {
    const text = "A word with too few counts is certainly absent, so nothing was taken for it.";
    return { tone: "plain", title: html`Refused to remove ${renderKeys(refused)}.`, text };
  }
  if (removed.length === 0) {
    const text =
      method === CLEARING
        ? "Dots mark the bits that words share."
        : "A counter knows how often it was chosen. At 4 bits each, that takes four times the memory.";
    return { tone: "plain", title: "All six words are found.", text };
  }
  const text =
    method === CLEARING
      ? "That was luck: no word that is left needed those bits."
      : "Each counter keeps the counts of the words that are left.";
  return { tone: "yes", title: "Nothing lost.", text };
}

/**
 * @param {Library} library
 * @param {Method} method
 * @param {string[]} removed
 */
function renderMethod(library, method, removed) {
  using filter = createFilter(library, method);
  const refused = removed.filter((word) => !method.remove(filter, word));
  const getPositions = (/** @type {string[]} */ words) =>
    words.flatMap((word) => [...new Set(filter.getPositions(word))]);
  const remaining = ADDED.filter((word) => !removed.includes(word));
  const needed = getPositions(remaining);
  const touched = getPositions(removed);
  const cells = filter.getCells(CELL_COUNT, method.cellBits).map((value, i) => ({
    value,
    mark: value === 0 && needed.includes(i) ? "zero" : touched.includes(i) ? "touched" : undefined,
    owners: method === CLEARING ? needed.filter((cell) => cell === i).length : 0,
  }));
  const lost = remaining.filter((word) => !filter.contains(word));
  return html`<div class="method">
    <h2>${method.title}</h2>
    ${renderCells(cells, method.title)} ${renderStatus(describeStatus(method, removed, refused, lost))}
  </div>`;
}

/** @param {Library} library */
function renderBody(library) {
  const removed = [...new Set(readState(fields).remove)];
  const toggleWord = (/** @type {string} */ word) =>
    updateState({
      remove: removed.includes(word)
        ? removed.filter((other) => other !== word)
        : [...removed, word],
    });
  // Not every false positive causes a false negative: its counters may stay above 0, or underflow.
  const causesFalseNegative = (/** @type {string} */ absentWord) => {
    using filter = createFilter(library, COUNTING);
    filter.remove(absentWord);
    return !ADDED.every((word) => filter.contains(word));
  };
  const removeFalsePositive = () =>
    updateState({ remove: listUnusedWords(ADDED).find(causesFalseNegative) });
  return html`<section class="card">
      <div class="chips" role="group" aria-label="Words in the filters">
        <span class="caption">Choose a word to remove</span>
        ${[...new Set([...ADDED, ...removed])].map(
          (
            word,
          ) => html`<button type="button" class="chip member struck" aria-pressed=${!removed.includes(word)}
            @click=${() => toggleWord(word)}><bdi>${word}</bdi></button>`,
        )}
        ${renderButton("Put all back", removed.length > 0 && (() => updateState({ remove: undefined })), "link")}
        ${renderButton("Remove a false positive", removeFalsePositive, "link")}
      </div>
      ${[CLEARING, COUNTING].map((method) => renderMethod(library, method, removed))}
    </section>
    ${renderCuckooCard(library)}`;
}

/** @type {Lesson} */
export default {
  id: "removing",
  name: "Removing",
  title: "Forgetting is harder than remembering",
  lead: html`Words share bits, and a bit does not know who set it. Both filters below hold the same
    six words. Choose a word to remove it from both, and see what becomes of the others.`,
  fields: { ...fields, ...cuckooFields },
  renderBody,
  exercises: [
    {
      question: "Which words can you clear from the bits without losing another?",
      setup: {},
      answer:
        "Only a word that shares no bit. A real filter keeps no list of its words, so it cannot tell which those are.",
    },
    {
      question: "Press “Remove a false positive”. Why do the counters not help?",
      setup: {},
      answer:
        "The filter cannot tell that word from one that was added, so it takes counts that belong to others. A cuckoo filter has the same weakness. Remove only what you know you added.",
    },
    {
      question: "Fill the cuckoo filter. How does it move a word that it never stored?",
      setup: {},
      card: 1,
      answer:
        "A word’s other bucket is computed from its present bucket and its fingerprint alone. The words in the picture are only labels for you.",
    },
  ],
};
