// Lesson 1: add words to a tiny classic filter, look words up, and find a false positive.
import { html, nothing } from "lit-html";
import {
  formatCount,
  renderKey,
  joinList,
  formatPlural,
  createRange,
  formatRoundedPercent,
} from "../format.js";
import { renderCells } from "../components/cells.js";
import {
  renderButton,
  renderFigure,
  renderLegend,
  renderSlider,
  renderStatus,
} from "../components/controls.js";
import {
  pushState,
  readState,
  createNumberField,
  updateState,
  createTextField,
  createListField,
} from "../state.js";
import { WORDS, findFalsePositive, listUnusedWords } from "../words.js";

/** @import { Library } from "../library/library.js" */
/** @import { Lesson } from "../page.js" */
/** @import { Status } from "../components/controls.js" */

const MAX_NAMED_OWNERS = 4;

const fields = {
  m: createNumberField(createRange(1, 128), 32),
  k: createNumberField(createRange(1, 8), 3),
  add: createListField(["cat"]),
  query: createTextField(""),
};

/** @type {{ tableKey: string, word?: string, triedCount: number } | undefined} */
let lastSearch;

/** @param {Library} library */
function createFilter(library) {
  const { m, k, add } = readState(fields);
  const filter = library.createFilter(`classic:k=${k}`, m);
  add.forEach((added) => filter.add(added));
  return filter;
}

/** @param {Library} library */
function computeModel(library) {
  const { m, k, add, query } = readState(fields);
  using filter = createFilter(library);
  const words = [...new Set(add)];
  const bits = filter.getCells(m);
  const owners = bits.map(() => /** @type {string[]} */ ([]));
  for (const added of words) {
    for (const bit of new Set(filter.getPositions(added))) owners[bit].push(added);
  }
  const activeWord = query || (add.at(-1) ?? "");
  const positions = activeWord ? filter.getPositions(activeWord) : [];
  const zero = positions.find((bit) => bits[bit] === 0);
  const tableKey = `${k} ${bits.join("")}`;
  const found = filter.contains(activeWord);
  return {
    m,
    k,
    words,
    query,
    bits,
    owners,
    activeWord,
    positions,
    zero,
    tableKey,
    found,
    fpr: filter.fpr,
  };
}

/** @typedef {ReturnType<typeof computeModel>} Model */

/**
 * @param {Model} model
 * @returns {Status}
 */
function describeStatus({ words, query, activeWord, positions, zero, owners, tableKey, found }) {
  const search = lastSearch?.tableKey === tableKey ? lastSearch : undefined;
  if (search && !search.word && !query) {
    const text = `None of ${formatCount(search.triedCount)} words got through. Add words or take bits away.`;
    return { tone: "plain", title: "No false positive found.", text };
  }
  if (!activeWord) return { tone: "plain", title: "The filter is empty.", text: "Add a word." };
  if (!query) {
    const distinctBits = [...new Set(positions)];
    const shared = distinctBits.filter((bit) => owners[bit].length > 1);
    const text = html`Its hashes chose ${distinctBits.length > 1 ? "bits" : "bit"} ${joinList(distinctBits)}.
      ${distinctBits.length < positions.length ? "By chance, some chose the same one." : nothing}
      ${shared.length > 0 ? `It shares ${shared.length} with other words.` : "The word itself is not stored."}`;
    return { tone: "plain", title: html`Added ${renderKey(activeWord)}.`, text };
  }
  if (!found) {
    const text = html`Bit ${zero} is 0, and adding ${renderKey(query)} would have set it.`;
    return { tone: "no", title: "Certainly absent.", text };
  }
  if (words.includes(query)) {
    const text = html`All bits of ${renderKey(query)} are 1. You know that you added it; the filter knows only the bits.`;
    return { tone: "yes", title: "Maybe present.", text };
  }
  const text = html`The filter says “maybe”, but ${renderKey(query)} was never added: other words set all of its bits.
    ${search?.word === query ? `The hunt tried ${formatPlural(search.triedCount, "word")}.` : nothing}`;
  return { tone: "false", title: "A false positive.", text };
}

/**
 * @param {Model} model
 * @param {number} bit
 */
function getCellMark({ query, positions, bits, zero }, bit) {
  if (!positions.includes(bit)) return undefined;
  if (!query) return "touched";
  if (bits[bit]) return "match";
  return bit === zero ? "zero" : "unread";
}

/** @param {Model} model */
function renderProbeList(model) {
  const renderOwners = (/** @type {string[]} */ words) => {
    const omittedCount = words.length - MAX_NAMED_OWNERS;
    const named = words.slice(0, MAX_NAMED_OWNERS).map(renderKey);
    return html`set by ${joinList(omittedCount > 0 ? [...named, `${omittedCount} more`] : named)}`;
  };
  return html`<ol class="probes">
    ${model.positions.map(
      (bit, i) => html`<li class=${getCellMark(model, bit) ?? ""}>
        <b>Hash ${i + 1} → bit ${bit}</b>
        <span>${model.bits[bit] ? renderOwners(model.owners[bit]) : "still 0"}</span>
      </li>`,
    )}
  </ol>`;
}

/** @param {string | undefined} query */
function showQuery(query) {
  updateState({ query });
  // On a phone, the cells push the answer below the viewport.
  document.querySelector(".status")?.scrollIntoView({ block: "nearest" });
}

/**
 * The first click of a double-click empties the input, so the second would submit the suggestion.
 * @param {MouseEvent} event
 */
function ignoreRepeatedClick(event) {
  if (event.detail > 1) event.preventDefault();
}

/**
 * A one-line form. If the input is empty, it submits `suggestion`.
 * @param {{ id: string, label: string, action: string, suggestion: string }} form
 * @param {(word: string) => void} onSubmit
 */
function renderWordForm({ id, label, action, suggestion }, onSubmit) {
  const handleSubmit = (/** @type {SubmitEvent & { target: HTMLFormElement }} */ event) => {
    event.preventDefault();
    const typed = String(new FormData(event.target).get("word")).trim();
    event.target.reset();
    onSubmit(typed || suggestion);
  };
  return html`<form class="entry" @submit=${handleSubmit}>
    <label for=${id}>${label}</label>
    <input id=${id} name="word" placeholder=${suggestion} autocomplete="off" autocapitalize="none" spellcheck="false" />
    <button @click=${ignoreRepeatedClick}>${action}</button>
  </form>`;
}

/**
 * @param {Library} library
 * @param {Model} model
 */
function renderToolbar(library, { words, query, tableKey }) {
  const unused = listUnusedWords(words);
  const addWord = (/** @type {string} */ added) => {
    const otherWords = words.filter((other) => other !== added);
    lastSearch = undefined;
    updateState({ add: [...otherWords, added], query: undefined });
  };
  const runSearch = () => {
    using filter = createFilter(library);
    lastSearch = { tableKey, ...findFalsePositive(filter, words, query) };
    showQuery(lastSearch.word);
  };
  const suggestedQuery = unused[(Math.max(unused.indexOf(query), 0) + 1) % unused.length];
  return html`<div class="toolbar">
    ${renderWordForm({ id: "add", label: "Add a word", action: "Add", suggestion: unused[0] }, addWord)}
    ${renderWordForm({ id: "query", label: "Look a word up", action: "Look up", suggestion: suggestedQuery }, showQuery)}
    ${renderButton("Find a false positive", runSearch, "primary")}
  </div>`;
}

/** @param {Library} library */
function renderBody(library) {
  const model = computeModel(library);
  const { m, k, words, query, bits, owners, fpr } = model;
  const cells = bits.map((value, bit) => ({
    value,
    mark: getCellMark(model, bit),
    owners: owners[bit].length,
  }));
  const setBits = bits.filter(Boolean).length;
  // The sliders are above everything whose height depends on them, so they stay under the pointer.
  return html`<section class="card">
    <div class="settings sizing">
      ${renderSlider({ name: "m", field: fields.m, value: m, label: html`Bits, <var>m</var>` })}
      ${renderSlider({ name: "k", field: fields.k, value: k, label: html`Hashes, <var>k</var>` })}
      <dl class="figures">
        ${renderFigure("Bits set", `${setBits} of ${m}`, `by ${formatPlural(words.length, "word")}`)}
        ${renderFigure("False-positive rate", formatRoundedPercent(fpr), html`(${setBits}/${m})<sup>${k}</sup> of absent words`)}
      </dl>
    </div>
    ${renderToolbar(library, model)} ${renderCells(cells, "The filter's bits", model.activeWord)}
    ${renderStatus(describeStatus(model))} ${renderProbeList(model)}
    <div class="chips" role="group" aria-label="Words added; choose one to look it up">
      <span class="caption">Added</span>
      ${words.map(
        (added) => html`<button type="button" class="chip" aria-pressed=${added === query}
          @click=${() => showQuery(added)}><bdi>${added}</bdi></button>`,
      )}
      ${renderButton("Empty the filter", words.length > 0 && (() => pushState({ add: [], query: undefined })), "link")}
      ${renderLegend([
        ["shared", "shared"],
        ["match", "✓ match"],
        ["zero", "✕ deciding 0"],
      ])}
    </div>
  </section>`;
}

/** @type {Lesson} */
export default {
  id: "build",
  name: "Build one",
  title: "A set that keeps none of its words",
  lead: html`A Bloom filter is a row of bits. To add a word, hash it to a few positions and set
    them to 1. To look one up, read its positions: a single 0 means <b>certainly absent</b>, and all
    1s mean only <b>maybe present</b>.`,
  fields,
  renderBody,
  exercises: [
    {
      question: "Can you make it say “certainly absent” about a word that you added?",
      setup: { add: WORDS.slice(0, 4), query: "dog" },
      answer:
        "No. Adding a word sets its bits, and nothing ever clears one. A Bloom filter has no false negatives.",
    },
    {
      question: "With 8 words in 32 bits, move the hashes from 1 to 8. Are more always better?",
      setup: { add: WORDS.slice(0, 8), k: 1 },
      answer:
        "No. Each hash is one more test for a stranger to fail, but it also sets more bits. The rate tends to be lowest when about half the bits are set.",
    },
    {
      question: "Keep adding words. What does the filter do when it is full?",
      setup: { add: WORDS.slice(0, 20) },
      answer:
        "It never refuses a word and never reports an error. It just says “maybe” more often, and at last to everything.",
    },
  ],
};
