// The state of all lessons. The URL fragment stores the current lesson's part of it. That is
// untrusted input, so each field validates its value and falls back to its default.

/**
 * @template T
 * @typedef {{ fallback: T, parse(texts: string[]): T }} Field
 */
/** @typedef {Field<number> & { steps: number[] }} NumberField */
/** @typedef {Record<string, string | number | string[] | undefined>} Changes undefined resets */

const URL_DEBOUNCE_MS = 150;

let state = new URLSearchParams();
/** @type {(lessonId: string | null) => string[]} */
let getFieldNames;
/** @type {() => void} */
let onChange;
/** @type {number | undefined} */
let writeTimer;

/**
 * A link to a lesson with its current state, and no other lesson's.
 * @param {string | null} lessonId
 */
export function getLessonLink(lessonId) {
  const names = getFieldNames(lessonId);
  const entries = [...state].filter(([name]) => names.includes(name));
  return `#${new URLSearchParams(lessonId ? [["lesson", lessonId], ...entries] : entries)}`;
}

function writeUrl() {
  clearTimeout(writeTimer);
  writeTimer = undefined;
  history.replaceState(null, "", getLessonLink(state.get("lesson")));
}

/** Replaces the state of the URL's lesson, and of any other field that the URL names. */
function readUrl() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const replaced = ["lesson", ...getFieldNames(fragment.get("lesson")), ...fragment.keys()];
  state = new URLSearchParams([
    ...[...state].filter(([name]) => !replaced.includes(name)),
    ...fragment,
  ]);
  writeUrl();
  onChange();
}

/**
 * @param {typeof getFieldNames} getNames the names of a lesson's fields
 * @param {() => void} listener called now, and after each change
 */
export function initState(getNames, listener) {
  getFieldNames = getNames;
  onChange = listener;
  addEventListener("hashchange", readUrl);
  // A click may add a history entry, so the current entry must be up to date before it.
  addEventListener("click", () => writeTimer && writeUrl(), { capture: true });
  readUrl();
}

/**
 * @template {Record<string, Field<unknown>>} Fields
 * @param {Fields} fields
 */
export function readState(fields) {
  const entries = Object.entries(fields).map(([name, field]) => [
    name,
    state.has(name) ? field.parse(state.getAll(name)) : field.fallback,
  ]);
  return /** @type {{ [Name in keyof Fields]: Fields[Name]["fallback"] }} */ (
    Object.fromEntries(entries)
  );
}

/** @param {Changes} changes */
export function updateState(changes) {
  for (const [name, value] of Object.entries(changes)) {
    state.delete(name);
    if (value === undefined) continue;
    // An empty list is written as one empty string, to distinguish it from the default.
    const [first = "", ...rest] = [value].flat();
    for (const item of [first, ...rest]) state.append(name, String(item));
  }
  // Debounced: browsers rate-limit replaceState, and a dragged slider would exceed the limit.
  clearTimeout(writeTimer);
  writeTimer = window.setTimeout(writeUrl, URL_DEBOUNCE_MS);
  onChange();
}

/**
 * As updateState, in a new history entry: Back restores what `changes` overwrites.
 * @param {Changes} changes
 */
export function pushState(changes) {
  updateState(changes);
  const link = getLessonLink(state.get("lesson"));
  if (link !== (location.hash || "#")) history.pushState(null, "", link);
}

/**
 * A number, rounded to the nearest of `steps`.
 * @param {number[]} steps
 * @param {number} fallback
 * @returns {NumberField}
 */
export function createNumberField(steps, fallback) {
  const findNearestStep = (/** @type {number} */ value) =>
    steps.reduce((best, step) => (Math.abs(step - value) < Math.abs(best - value) ? step : best));
  return {
    steps,
    fallback,
    parse: ([text]) =>
      text.trim() && Number.isFinite(Number(text)) ? findNearestStep(Number(text)) : fallback,
  };
}

/**
 * @param {string} fallback
 * @returns {Field<string>}
 */
export const createTextField = (fallback) => ({ fallback, parse: ([text]) => text });

/**
 * @param {string[]} fallback
 * @returns {Field<string[]>}
 */
export const createListField = (fallback) => ({
  fallback,
  parse: (texts) => texts.filter(Boolean),
});
