// Lesson 6: the size of every variant, relative to the information bound.
import { html } from "lit-html";
import { repeat } from "lit-html/directives/repeat.js";
import { PENDING, renderFigure, renderLegend, renderSlider } from "../components/controls.js";
import { formatCount, formatDecimal, formatPercent, formatRoundedPercent } from "../format.js";
import { createNumberField, readState } from "../state.js";
import { renderSolverCard, solverFields } from "./solver.js";

/** @import { Library } from "../library/library.js" */
/** @import { Lesson } from "../page.js" */

const SEMI_SORTED_SPEC = "cuckoo:semi_sorted=1";
/** The end of the bars' axis, as a multiple of the bound. */
const MAX_RATIO = 2.5;
const CAPABILITIES = /** @type {const} */ ([
  ["canAdd", "adds"],
  ["canRemove", "removes"],
  ["canMerge", "merges"],
  ["canGrow", "grows"],
  ["forgets", "forgets old keys"],
]);

const STEPS = [
  {
    spec: "classic",
    title: "Spread the bits out",
    text: "Blocks fill unevenly, and bits spread over the whole table do not. But the best Bloom filter still needs 1.44 times the bound.",
    cost: "speed. A lookup reads several cache lines.",
  },
  {
    spec: SEMI_SORTED_SPEC,
    title: "Store fingerprints",
    text: "A fingerprint wastes about two bits and a few empty slots, however long it is. That is a lot at 10%, and little at a low rate.",
    cost: "merging, and the promise to take every key. The table can fill up.",
  },
  {
    spec: "fuse",
    title: "Know the keys first",
    text: "With every key at hand, the table can be solved like a puzzle, as below. The waste is spare slots, and rounding to whole bits.",
    cost: "adding and removing. One new key means a new build.",
  },
  {
    spec: "ribbon",
    title: "Leave no slot spare",
    text: "Gaussian elimination solves harder puzzles, with about one slot for each key. The few keys that do not fit go to a second table.",
    cost: "more speed. A lookup combines dozens of slots, not three or four.",
  },
];
const BASELINE_SPEC = "simd";

const fields = {
  target: createNumberField(
    [1e-5, 2e-5, 5e-5, 1e-4, 2e-4, 5e-4, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1],
    0.01,
  ),
};

/** @typedef {ReturnType<Library["planSize"]> & { spec: string }} Plan */

/** @param {string} spec */
const renderName = (spec) =>
  spec === SEMI_SORTED_SPEC ? html`<code>cuckoo</code>, semi-sorted` : html`<code>${spec}</code>`;

/**
 * @param {Library} library
 * @param {Plan} plan
 * @param {number} fpr
 */
function renderSizeRow(library, plan, fpr) {
  const { spec, bitsPerKey, boundBitsPerKey } = plan;
  const name = html`<th scope="row">${renderName(spec)}</th>`;
  if (Number.isNaN(bitsPerKey)) {
    return html`<tr>${name}<td class="size note" colspan="4">cannot reach this rate</td></tr>`;
  }
  const result = library.getResult("measureSize", { spec, fpr });
  const ratio = bitsPerKey / boundBitsPerKey;
  const capabilities = CAPABILITIES.filter(([key]) => plan[key]).map(([, label]) => label);
  return html`<tr>
    ${name}
    <td class="size">
      <div class="ratio-bar ${ratio > MAX_RATIO ? "clipped" : ""}" style="--ratio: ${Math.min(ratio, MAX_RATIO)}">
        <i class="bound"></i><i class="overhead"></i><b>${ratio.toFixed(2)}×</b>
      </div>
    </td>
    <td class="number" data-unit=" bits">${bitsPerKey.toFixed(1)}</td>
    <td class="number" data-unit=" measured">${result ? formatRoundedPercent(result.falsePositives / result.probes) : PENDING}</td>
    <td class="note">${capabilities.join(", ") || "built once"}</td>
  </tr>`;
}

/** @param {Plan[]} plans */
function renderSteps(plans) {
  const getBits = (/** @type {string} */ spec) =>
    plans.find((plan) => plan.spec === spec)?.bitsPerKey ?? NaN;
  return STEPS.map(({ spec, title, text, cost }, i) => {
    const previous = STEPS[i - 1]?.spec ?? BASELINE_SPEC;
    const change = getBits(spec) / getBits(previous) - 1;
    return html`<li>
      <h3>${title}</h3>
      <p class="note">${renderName(previous)} → ${renderName(spec)}</p>
      <p class="change ${change < 0 ? "yes" : "no"}"><b>${formatRoundedPercent(Math.abs(change))} ${change < 0 ? "smaller" : "larger"}</b></p>
      <p>${text}</p>
      <p><b>Gives up</b> ${cost}</p>
    </li>`;
  });
}

/** @param {Library} library */
function renderBody(library) {
  const { target } = readState(fields);
  const getSortKey = (/** @type {Plan} */ plan) => plan.bitsPerKey || Number.MAX_VALUE;
  const plans = [...library.listVariantNames(), SEMI_SORTED_SPEC]
    .map((spec) => ({ spec, ...library.planSize(spec, target) }))
    .sort((a, b) => getSortKey(a) - getSortKey(b));
  const { keys, boundBitsPerKey, probes, relativeError } = plans[0];
  return html`<section class="card">
      <div class="settings pair">
        ${renderSlider({ name: "target", field: fields.target, value: target, label: html`Target false-positive rate, <var>p</var>`, format: formatPercent })}
        <dl class="figures">
          ${renderFigure("The bound", `${formatDecimal(boundBitsPerKey)} bits per key`, html`log<sub>2</sub>(1/<var>p</var>): one bit for each halving of the rate`)}
        </dl>
      </div>
      <table class="sizes" style="--max-ratio: ${MAX_RATIO}">
        <thead><tr>
          <th>Filter</th><th class="size">Size, as a multiple of the bound</th>
          <th class="number">Bits per key</th><th class="number">Measured rate</th><th>What it can do</th>
        </tr></thead>
        <tbody>${repeat(
          plans,
          ({ spec }) => spec,
          (plan) => renderSizeRow(library, plan, target),
        )}</tbody>
      </table>
      <div class="card-footer">
        ${renderLegend([
          ["bound", "the bound"],
          ["overhead", "overhead"],
        ])}
        <p class="note">Each is a real filter of ${formatCount(keys)} keys, asked about ${formatCount(probes)} absent ones, so a
          measured rate can be off by ${formatRoundedPercent(relativeError)} of itself. A filter that has to round its size up beats the target.</p>
      </div>
    </section>
    <section class="card">
      <h2>Four steps toward the bound, at ${formatPercent(target)}</h2>
      <ol class="steps">${renderSteps(plans)}</ol>
    </section>
    ${renderSolverCard(library)}`;
}

/** @type {Lesson} */
export default {
  id: "bound",
  name: "How small can it get?",
  title: "No filter beats the bound",
  lead: html`Each bit that a filter keeps about a key can at best halve the strangers that pass for
    it. So a rate <var>p</var> takes at least log<sub>2</sub>(1/<var>p</var>) bits per key: the
    <b>information bound</b>. Filters come close to it only by giving something up.`,
  fields: { ...fields, ...solverFields },
  renderBody,
  exercises: [
    {
      question: "Lower the rate from 10% to 0.001%. Does “classic” get any nearer to the bound?",
      setup: { target: 0.1 },
      answer:
        "No. It stays at about 1.44 times the bound, which is 1/ln 2. It sets each key’s bits without regard to the other keys, and that costs the same share at every rate.",
    },
    {
      question: "Is “cuckoo” smaller than “classic”?",
      setup: { target: 0.05 },
      answer:
        "Only at low rates. Its overhead is a few bits per key, not a share of the size, so it matters less as the fingerprints get longer. Sorting each bucket saves one of those bits.",
    },
    {
      question: "The table is solved, and four slots are spare. Why can you not add one more word?",
      setup: { solved: 20, stranger: 1 },
      card: 2,
      answer:
        "The hash chooses the new word’s three slots, and other words almost surely read all three. Changing any of them would lose those words. The whole puzzle has to be solved again.",
    },
  ],
};
