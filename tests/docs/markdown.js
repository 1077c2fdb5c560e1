// Parses a Markdown page: its code blocks and their directives, its links and its headings.

/**
 * @typedef {object} Step
 * @property {number} line where the block starts
 * @property {"run" | "transcript" | "file" | "skip"} kind
 * @property {string} text the commands, or the file's contents
 * @property {string} [name] the file's name
 * @property {string} [expected] what a transcript's command prints
 */

const FENCE = /^(?: *<!-- (file|not run): (.+) -->\n+)?( *)```(\w*).*\n([^]*?)^ *```$/gm;

/**
 * A command runs from "$ " through any lines that a backslash or a pipe continues.
 * @param {string} text
 * @returns {{ text: string, expected: string }[]}
 */
function splitTranscript(text) {
  const entry = /^\$ ((?:.*[\\|]\n)*.*)\n((?:(?!\$ ).*\n)*)/gm;
  return [...text.matchAll(entry)].map(([, command, expected]) => ({ text: command, expected }));
}

/**
 * @param {string} markdown
 * @returns {Step[]}
 */
export function findSteps(markdown) {
  return [...markdown.matchAll(FENCE)].flatMap(
    /** @returns {Step[]} */
    ({ 1: note, 2: name, 3: indent, 4: language, 5: body, index }) => {
      const line = markdown.slice(0, index).split("\n").length;
      const text = body.replaceAll(new RegExp(`^${indent}`, "gm"), "");
      if (note === "file") return [{ line, kind: "file", text, name }];
      if (language === "console") {
        const kind = note ? "skip" : "transcript";
        return splitTranscript(text).map((entry) => ({ line, kind, ...entry }));
      }
      if (language !== "sh" && language !== "bash") return [];
      return [{ line, kind: note ? "skip" : "run", text }];
    },
  );
}

/**
 * Whether `actual` is the output shown. "..." stands for any text, or alone for any lines.
 * @param {string} expected
 * @param {string} actual
 */
export function matchesOutput(expected, actual) {
  const splitLines = (/** @type {string} */ text) =>
    text
      .trimEnd()
      .split("\n")
      .map((line) => line.trimEnd());
  const pattern = splitLines(expected).map((line) =>
    line.trim() === "..." ? "(?:.*\\n)*?" : `${line.split("...").map(RegExp.escape).join(".*")}\\n`,
  );
  return new RegExp(`^${pattern.join("")}$`).test(`${splitLines(actual).join("\n")}\n`);
}

/**
 * Each use of a bloomlab command in a script, with its long options.
 * @param {string} script
 */
export function findCalls(script) {
  const calls = script
    .replaceAll("\\\n", " ")
    .matchAll(/(?<![\w-])bloomlab +([a-z]+)([^\n|;&#]*)/g);
  return [...calls].map(([, command, rest]) => ({
    command,
    options: rest.match(/(?<= )--[a-z][a-z-]*/g) ?? [],
  }));
}

/** @param {string} markdown */
const stripCodeBlocks = (markdown) => markdown.replaceAll(FENCE, "");

/**
 * The targets of the relative links and images.
 * @param {string} markdown
 */
export const findLinks = (markdown) =>
  stripCodeBlocks(markdown)
    .replaceAll(/`[^`\n]*`/g, "")
    .match(/(?<=\]\()(?!\w+:)[^)\s]+/g) ?? [];

/**
 * The anchors that GitHub generates for the headings.
 * @param {string} markdown
 */
export const findAnchors = (markdown) =>
  (stripCodeBlocks(markdown).match(/(?<=^#+ ).*/gm) ?? []).map((heading) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
