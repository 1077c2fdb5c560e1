// Runs the steps of one page as one bash session in a temporary directory.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { findCalls, matchesOutput } from "./markdown.js";

/** @import { Step } from "./markdown.js" */

const ROOT = path.resolve(import.meta.dirname, "../..");
const SYMLINKED_PATHS = ["examples", "scripts", "results/reference"];
const TIMEOUT_MS = 180_000;

/** @param {string} text */
const quoteForShell = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/**
 * @param {Step} step
 * @returns {string} bash that fails if the step does
 */
function generateScript({ kind, text, name = "" }) {
  switch (kind) {
    case "run":
      return text;
    case "transcript":
      return `set +e\n${text}\nset -e`;
    case "file":
      return `mkdir -p ${quoteForShell(path.dirname(name))}\nprintf %s ${quoteForShell(text)} >${quoteForShell(name)}`;
    case "skip":
      return findCalls(text)
        .flatMap(({ command, options }) => [
          `help=$(bloomlab ${command} --help)`,
          ...options.map(
            (option) =>
              `grep -qE -e '${option}([^a-z-]|$)' <<<"$help" ||` +
              ` { echo 'bloomlab ${command} has no ${option}'; false; }`,
          ),
        ])
        .join("\n");
  }
}

/**
 * @param {Step[]} steps
 * @param {NodeJS.ProcessEnv} env
 * @returns {Promise<{ step: Step, error: string }[]>} the failed steps
 */
export async function runSession(steps, env) {
  using tempDirectory = fs.mkdtempDisposableSync(path.join(os.tmpdir(), "bloomlab-docs-"));
  const cwd = path.join(tempDirectory.path, "work");
  fs.mkdirSync(path.join(cwd, "results"), { recursive: true });
  for (const link of SYMLINKED_PATHS) fs.symlinkSync(path.join(ROOT, link), path.join(cwd, link));

  const getLogPath = (/** @type {number} */ i) => path.join(tempDirectory.path, `${i}.log`);
  const script = path.join(tempDirectory.path, "page.sh");
  const parts = steps.map(
    (step, i) => `exec >${quoteForShell(getLogPath(i))} 2>&1\n${generateScript(step)}\n`,
  );
  // The last log exists only if the session reached its end.
  fs.writeFileSync(script, `${parts.join("")}: >${quoteForShell(getLogPath(steps.length))}\n`);
  const bash = spawn("bash", ["-eu", script], {
    cwd,
    env,
    stdio: "ignore",
    timeout: TIMEOUT_MS,
  });
  const [status, signal] = await once(bash, "exit");

  return steps.flatMap((step, i) => {
    if (!fs.existsSync(getLogPath(i))) return [];
    const output = fs.readFileSync(getLogPath(i), "utf8");
    if (!fs.existsSync(getLogPath(i + 1))) {
      const cause = bash.killed
        ? `timeout after ${TIMEOUT_MS} ms`
        : (signal ?? `exit status ${status}`);
      return [{ step, error: `stopped (${cause}) after printing:\n${output.slice(-2000)}` }];
    }
    if (step.expected !== undefined && !matchesOutput(step.expected, output)) {
      return [{ step, error: `expected output:\n${step.expected}actual output:\n${output}` }];
    }
    return [];
  });
}
