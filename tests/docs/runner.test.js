// The runner of the docs' commands must itself be able to fail.
import assert from "node:assert/strict";
import { test } from "node:test";
import { findSteps, matchesOutput } from "./markdown.js";
import { runSession } from "./session.js";

const formatBlock = (language, text, note) =>
  `${note ? `<!-- ${note} -->\n` : ""}\`\`\`${language}\n${text}\n\`\`\`\n`;
async function collectErrors(...blocks) {
  const failures = await runSession(findSteps(blocks.join("\nProse.\n\n")), process.env);
  return failures.map(({ error }) => error).join();
}

test("the blocks of a page share files and variables", async () => {
  const page = [
    formatBlock("c", "it's $kept", "file: sub/a.txt"),
    formatBlock("sh", "name=sub/a.txt"),
    formatBlock("text", "false"),
    formatBlock("sh", "false", "not run: it fails"),
    formatBlock("console", "$ cat $name |\n  cat\nit's $kept\n$ false\n$ echo $name >&2\nsub/..."),
  ];
  assert.equal(await collectErrors(...page), "");
});

test("a command that fails is reported, also in the middle of an indented block", async () => {
  assert.match(
    await collectErrors("  ```sh\n  echo why; false\n  true\n  ```\n"),
    /status 1[^]*why/,
  );
});

test("a page that ends the session early is reported", async () => {
  assert.match(
    await collectErrors(formatBlock("sh", "exit 0"), formatBlock("sh", "true")),
    /stopped/,
  );
});

test("other output than the page shows is reported", async () => {
  assert.match(await collectErrors(formatBlock("console", "$ echo 2\n1")), /expected output:\n1/);
});

test("a block that is not run may use only options that exist", async () => {
  const program = formatBlock("sh", "bloomlab() { echo '  --preset=NAME'; }");
  const formatSkippedBlock = (option) =>
    formatBlock("sh", `bloomlab bench \\\n  ${option} full`, "not run: slow");
  assert.equal(await collectErrors(program, formatSkippedBlock("--preset")), "");
  assert.match(await collectErrors(program, formatSkippedBlock("--pre")), /has no --pre/);
});

test("an ellipsis matches text or lines, and is the only wildcard", () => {
  assert.ok(matchesOutput("a\n...\nd ... f\n", "a\nb\nc\nd e f\n"));
  assert.ok(!matchesOutput("a...\n", "a\nb\n"));
  assert.ok(!matchesOutput("1.5\n", "105\n"));
  assert.ok(!matchesOutput("", "surprise\n"));
});
