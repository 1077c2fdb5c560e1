// Lesson 2: the rate against memory, hashes and overfilling, by formula and by experiment.
import { html } from "lit-html";
import {
  formatBytes,
  formatCount,
  formatDecimal,
  formatPercent,
  createRange,
  formatRoundedPercent,
} from "../format.js";
import { renderFprChart } from "../components/chart.js";
import {
  PENDING,
  renderButton,
  renderFigure,
  renderLegend,
  renderSlider,
} from "../components/controls.js";
import { readState, createNumberField, updateState } from "../state.js";

/** @import { Library } from "../library/library.js" */
/** @import { Lesson } from "../page.js" */

const DECADES = 5;
const KEY_SIZES = [8, 32];

const fields = {
  keys: createNumberField([100, 300, 1e3, 3e3, 1e4, 3e4, 1e5, 3e5, 1e6], 1e4),
  bits: createNumberField(createRange(2, 20), 10),
  hashes: createNumberField(createRange(1, 16), 7),
  load: createNumberField(createRange(1, 4, 0.25), 1),
  run: createNumberField(createRange(0, 999), 0),
};

/** @typedef {ReturnType<typeof readState<typeof fields>>} Settings */

/**
 * Each chart varies one setting and fixes the others.
 * @type {{ name: "bits" | "hashes" | "load", title: string, label: unknown, ticks: number[],
 *          measured: number[], format: (x: number) => string }[]}
 */
const CHARTS = [
  {
    name: "bits",
    title: "Spend more memory",
    label: html`Bits per key, <var>m/n</var>`,
    ticks: createRange(4, 20, 4),
    measured: createRange(2, 20, 2),
    format: formatDecimal,
  },
  {
    name: "hashes",
    title: "Use more hashes",
    label: html`Hashes, <var>k</var>`,
    ticks: [1, 4, 8, 12, 16],
    measured: [1, 2, 3, ...createRange(4, 16, 2)],
    format: formatDecimal,
  },
  {
    name: "load",
    title: "Overfill it",
    label: "Keys added, against the plan",
    ticks: createRange(1, 4),
    measured: createRange(1, 4, 0.5),
    format: (x) => `${x}×`,
  },
];

/** @param {Settings} settings */
const getFilterConfig = ({ keys, bits, hashes, load }) => ({
  spec: `classic:k=${hashes}`,
  bits: keys * bits,
  keys: keys * load,
});

/**
 * @param {Library} library
 * @param {Settings} settings
 */
const getMeasurement = (library, settings) =>
  library.getResult("measureFpr", { ...getFilterConfig(settings), run: settings.run });

/**
 * @param {Library} library
 * @param {Settings} settings
 * @param {(typeof CHARTS)[number]} chart
 */
function renderPanel(library, settings, { name, title, label, ticks, measured, format }) {
  const current = settings[name];
  const overrideSetting = (/** @type {number} */ x) => ({ ...settings, [name]: x });
  const curve = fields[name].steps.map((x) => ({
    x,
    rate: library.getModelFpr(getFilterConfig(overrideSetting(x))),
  }));
  const points = [...new Set([...measured, current])].flatMap((x) => {
    const result = getMeasurement(library, overrideSetting(x));
    return result ? [{ x, ...result }] : [];
  });
  const samples = ticks.map(
    (x) =>
      `${formatPercent(library.getModelFpr(getFilterConfig(overrideSetting(x))))} at ${format(x)}`,
  );
  const description = `${title}. The false-positive rate is ${samples.join(", ")}.`;
  return html`<div class="panel">
    <h2>${title}</h2>
    ${renderFprChart({ label: description, decades: DECADES, curve, points, current, ticks, format })}
    ${renderSlider({ name, field: fields[name], value: current, label, format })}
  </div>`;
}

/**
 * @param {Library} library
 * @param {Settings} settings
 */
function renderFigures(library, settings) {
  const result = getMeasurement(library, settings);
  const modelFpr = library.getModelFpr(getFilterConfig(settings));
  const interval = result
    ? html`95% interval: ${formatPercent(result.low)} to ${formatPercent(result.high)}<br />
      ${result.low <= modelFpr && modelFpr <= result.high ? "It covers the formula." : html`<mark>It misses, as 1 in 20 does.</mark>`}`
    : html`${PENDING}<br />&nbsp;`;
  const rates = fields.hashes.steps.map((hashes) =>
    library.getModelFpr(getFilterConfig({ ...settings, hashes })),
  );
  const best = fields.hashes.steps[rates.indexOf(Math.min(...rates))];
  return html`<dl class="figures">
    ${renderFigure("The formula says", formatPercent(modelFpr), html`about (1 − e<sup>−<var>kn/m</var></sup>)<sup><var>k</var></sup>`)}
    ${renderFigure("Measured", result ? formatPercent(result.rate) : PENDING, interval)}
    ${renderFigure("Bits set", result ? formatRoundedPercent(result.fill) : PENDING, html`the best <var>k</var> here is ${best}`)}
  </dl>`;
}

/**
 * @param {Library} library
 * @param {Settings} settings
 */
function renderMemoryCard(library, settings) {
  const { keys, bits } = getFilterConfig(settings);
  const rows = [
    { label: "This filter, any key length", size: Math.ceil(bits / 8) },
    ...KEY_SIZES.map((keyBytes) => ({
      label: `Hash set, ${keyBytes}-byte keys`,
      size: library.getHashSetBytes(keys, keyBytes),
    })),
  ];
  const filterBytes = rows[0].size;
  const maxBytes = rows[rows.length - 1].size;
  const renderBar = (
    /** @type {(typeof rows)[number]} */ { label, size },
    /** @type {number} */ i,
  ) =>
    html`<div class=${i === 0 ? "highlighted" : ""}>
      <dt>${label}</dt>
      <dd><i style="--fraction: ${size / maxBytes}"></i>
        <b>${formatBytes(size)}</b>${i > 0 ? `${formatDecimal(size / filterBytes)}×` : ""}</dd>
    </div>`;
  return html`<section class="card">
    <h2>Memory for ${formatCount(keys)} keys</h2>
    <dl class="memory">${rows.map(renderBar)}</dl>
    <p class="note">The hash set is the benchmark’s own, sized for these keys. It is never wrong, because it keeps them.</p>
  </section>`;
}

/** @param {Library} library */
function renderBody(library) {
  const settings = readState(fields);
  const result = getMeasurement(library, settings);
  const advanceRun = () => updateState({ run: (settings.run + 1) % fields.run.steps.length });
  return html`<section class="card">
      <div class="settings">
        ${renderSlider({ name: "keys", field: fields.keys, value: settings.keys, label: html`Keys planned for, <var>n</var>`, format: formatCount })}
        ${renderFigures(library, settings)}
      </div>
      <div class="panels">${CHARTS.map((chart) => renderPanel(library, settings, chart))}</div>
      <div class="card-footer">
        ${renderLegend([
          ["curve", "the formula"],
          ["point", "measured, with its 95% interval; by chance, one in twenty misses the curve"],
        ])}
        <p class="note">${result ? `${formatCount(result.falsePositives)} of ${formatCount(result.probes)} absent keys got through ${result.filters} filters.` : PENDING}
          ${renderButton("Measure again", advanceRun, "link")}</p>
      </div>
    </section>
    ${renderMemoryCard(library, settings)}`;
}

/** @type {Lesson} */
export default {
  id: "trade",
  name: "Trade",
  title: "Memory buys accuracy",
  lead: html`The <b>false-positive rate</b> is the share of absent keys that get a “maybe”. The
    curves predict it. Each point is an experiment that your browser runs now: fill real filters,
    then ask them about keys that were never added.`,
  fields,
  renderBody,
  exercises: [
    {
      question: "10 bits per key give under 1%. How many does 0.1% take? And 0.01%?",
      setup: {},
      answer:
        "15 with 10 hashes, and 20 with 14. At the best k, each tenfold cut in the rate costs 4.8 more bits per key.",
    },
    {
      question: "Go from 1,000 keys to a million. What happens to the curves?",
      setup: { keys: 1000 },
      answer:
        "They stay put. The rate depends on the bits per key, not on how many keys there are or how long they are.",
    },
    {
      question: "You add twice the keys that you planned for. Does the rate double?",
      setup: { load: 2 },
      answer:
        "It grows 17-fold, from 0.82% to 14%, and the filter gives no error. Capacity is a limit on quality, not on space.",
    },
  ],
};
