// Formatting of numbers, keys and lists.
import { html } from "lit-html";

/** @param {Intl.NumberFormatOptions} options */
const createFormatter = (options) => new Intl.NumberFormat("en", options).format;

export const formatCount = createFormatter({ maximumFractionDigits: 0 });
export const formatDecimal = createFormatter({ maximumSignificantDigits: 3 });
export const formatPercent = createFormatter({ style: "percent", maximumSignificantDigits: 3 });
export const formatRoundedPercent = createFormatter({
  style: "percent",
  maximumSignificantDigits: 2,
});

/** @param {number} size */
export function formatBytes(size) {
  const units = ["bytes", "KiB", "MiB", "GiB"];
  const power = Math.floor(Math.log10(Math.max(size, 1)) / 3);
  return `${formatDecimal(size / 1024 ** power)} ${units[power]}`;
}

/**
 * @param {number} amount
 * @param {string} noun
 * @param {string} [nouns]
 */
export const formatPlural = (amount, noun, nouns = `${noun}s`) =>
  `${formatCount(amount)} ${amount === 1 ? noun : nouns}`;

/**
 * A key within a sentence. It is isolated, so right-to-left text cannot reorder its neighbours.
 * @param {string} word
 */
export const renderKey = (word) => html`<bdi class="key">${word}</bdi>`;

/**
 * "a, b and c"
 * @param {unknown[]} items
 */
export const joinList = (items) =>
  items.map((item, i) => [i === 0 ? "" : i === items.length - 1 ? " and " : ", ", item]);

/**
 * The numbers from `first` to `last`.
 * @param {number} first
 * @param {number} last
 * @param {number} [step]
 */
export const createRange = (first, last, step = 1) =>
  Array.from({ length: Math.round((last - first) / step) + 1 }, (_, i) => first + i * step);
