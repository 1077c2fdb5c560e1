// Controls that all lessons use.
import { html } from "lit-html";
import { live } from "lit-html/directives/live.js";
import { formatDecimal } from "../format.js";
import { updateState } from "../state.js";

/** @import { NumberField } from "../state.js" */

/** The placeholder for a value until its experiment has run. */
export const PENDING = "…";

/**
 * A slider over the steps of one field of the state.
 * @param {object} slider
 * @param {string} slider.name the field's
 * @param {NumberField} slider.field
 * @param {number} slider.value
 * @param {unknown} slider.label
 * @param {(value: number) => string} [slider.format]
 */
export function renderSlider({ name, field: { steps }, value, label, format = formatDecimal }) {
  const index = steps.indexOf(value);
  const handleInput = (/** @type {{ target: HTMLInputElement }} */ { target }) =>
    updateState({ [name]: steps[target.valueAsNumber] });
  return html`<div class="slider">
    <label for=${name}>${label}</label>
    <b aria-hidden="true">${format(value)}</b>
    <input id=${name} type="range" min="0" max=${steps.length - 1} .value=${live(String(index))}
      aria-valuetext=${format(value)} style="--position: ${index / (steps.length - 1)}" @input=${handleInput} />
  </div>`;
}

/**
 * @param {unknown} label
 * @param {unknown} value
 * @param {unknown} note
 */
export const renderFigure = (label, value, note) =>
  html`<div class="figure"><dt>${label}</dt><dd><b>${value}</b><span>${note}</span></dd></div>`;

/** @typedef {{ tone: "plain" | "yes" | "no" | "false", title: unknown, text: unknown }} Status */

const SYMBOLS = { plain: "→", yes: "✓", no: "✕", false: "!" };

/**
 * The result of the last action, as an ARIA live region.
 * @param {Status} status
 */
export const renderStatus = ({ tone, title, text }) =>
  html`<div class="status ${tone}" role="status">
    <span class="symbol" aria-hidden="true">${SYMBOLS[tone]}</span>
    <p><strong>${title}</strong> ${text}</p>
  </div>`;

/** @param {[style: string, meaning: unknown][]} entries */
export const renderLegend = (entries) =>
  html`<ul class="legend">
    ${entries.map(([style, meaning]) => html`<li><i class="swatch ${style}"></i>${meaning}</li>`)}
  </ul>`;

/**
 * A button that stays in the tab order while it is disabled, so the focus is not lost.
 * @param {unknown} label
 * @param {(() => void) | false} action
 * @param {"primary" | "link" | ""} [style]
 */
export const renderButton = (label, action, style = "") =>
  html`<button type="button" class=${style} aria-disabled=${!action} @click=${action || null}>${label}</button>`;
