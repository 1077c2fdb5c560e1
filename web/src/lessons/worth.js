// Lesson 5: what a filter in front of a database saves, and how far its "maybe" can be trusted.
import { html } from "lit-html";
import {
  formatBytes,
  formatCount,
  formatPercent,
  createRange,
  formatRoundedPercent,
} from "../format.js";
import { PENDING, renderFigure, renderSlider } from "../components/controls.js";
import { readState, createNumberField } from "../state.js";

/** @import { experiments } from "../library/experiments.js" */
/** @import { Library } from "../library/library.js" */
/** @import { Lesson } from "../page.js" */
/** @typedef {ReturnType<typeof experiments.runWorkload>} Workload */

const DOT_COUNT = 1000;

const fields = {
  hits: createNumberField(
    [0, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, ...createRange(1, 9).map((n) => n / 10), 0.99, 1],
    0.1,
  ),
  fpr: createNumberField([0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2], 0.01),
};

/** @type {Workload | undefined} displayed, dimmed, while the next job runs, to avoid flicker */
let lastResult;

/** @param {Workload} workload */
function renderDots({ lookups, hits, falsePositives }) {
  const hitDots = Math.round((hits / lookups) * DOT_COUNT);
  const positiveDots = Math.round(((hits + falsePositives) / lookups) * DOT_COUNT);
  const getDotClass = (/** @type {number} */ i) =>
    i < hitDots ? "hit" : i < positiveDots ? "false" : "saved";
  return html`<div class="dots" aria-hidden="true">${createRange(0, DOT_COUNT - 1).map((i) => html`<i class=${getDotClass(i)}></i>`)}</div>`;
}

/** @param {Workload} workload */
function renderResult(workload) {
  const { lookups, hits, falsePositives, saved, falseFraction, expectedFalseFraction } = workload;
  const renderLabel = (/** @type {string} */ kind, /** @type {string} */ text) =>
    html`<i class="swatch ${kind}"></i>${text}`;
  return html`<div class="result">
      <h2>Of ${formatCount(lookups)} lookups, the filter saves ${formatPercent(saved / lookups)}</h2>
      ${renderDots(workload)}
      <dl class="figures">
        ${renderFigure(renderLabel("hit", "Hits"), formatCount(hits), "reach the database, as they must")}
        ${renderFigure(renderLabel("false", "False positives"), formatCount(falsePositives), "reach it for nothing")}
        ${renderFigure(renderLabel("saved", "Saved"), formatCount(saved), "stop at the filter")}
      </dl>
    </div>
    <div class="result">
      <h2 role="status">Of the ${formatCount(hits + falsePositives)} “maybe” answers, ${formatRoundedPercent(falseFraction)} are false</h2>
      <div class="split" aria-hidden="true">
        <i class="hit" style="flex-grow: ${hits}"></i><i class="false" style="flex-grow: ${falsePositives}"></i>
      </div>
      <p class="note">The formula expects ${formatRoundedPercent(expectedFalseFraction)}. These are real lookups in a
        filter of ${formatCount(workload.storedKeys)} keys, which takes ${formatBytes(workload.bytes)}. A dot is
        ${formatCount(lookups / DOT_COUNT)} lookups.</p>
    </div>`;
}

/** @param {Library} library */
function renderBody(library) {
  const { hits, fpr } = readState(fields);
  const result = library.getResult("runWorkload", { spec: "classic", fpr, hitRate: hits });
  lastResult = result ?? lastResult;
  return html`<section class="card" aria-busy=${!result}>
    <div class="settings pair">
      ${renderSlider({ name: "hits", field: fields.hits, value: hits, label: "Hit rate: the key exists", format: formatPercent })}
      ${renderSlider({ name: "fpr", field: fields.fpr, value: fpr, label: "The filter’s false-positive rate", format: formatPercent })}
    </div>
    ${lastResult ? renderResult(lastResult) : PENDING}
  </section>`;
}

/** @type {Lesson} */
export default {
  id: "worth",
  name: "Is it worth it?",
  title: "A filter pays only when it says no",
  lead: html`Put a filter in front of a slow database. “Certainly absent” saves a trip, and “maybe”
    still has to make it. So the gain depends less on the filter than on what people ask for.`,
  fields,
  renderBody,
  exercises: [
    {
      question:
        "One URL in 1,000 is on a blocklist, and a 1% filter flags yours. Is it 99% sure to be bad?",
      setup: { hits: 0.001 },
      answer:
        "No: about nine flags in ten are false. The 1% is a share of the absent keys, and here they outnumber the hits 999 to 1. Confirm each flag against the real list.",
    },
    {
      question: "Nine lookups in ten find their key. How much can the best filter save?",
      setup: { hits: 0.9 },
      answer:
        "At most 10%, while every lookup pays for the filter. With many hits, or a cheap database, use no filter.",
    },
    {
      question: "At 10% hits, go from a 1% filter to 0.1%. What does the extra memory buy?",
      setup: {},
      answer:
        "Half as much memory again cuts the trips from about 10,900 to 10,100. Once false positives are few beside the hits, a better filter gains little.",
    },
  ],
};
