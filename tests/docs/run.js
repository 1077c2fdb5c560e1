// Runs the commands in the docs against a fresh install of a build.
//
//   node tests/docs/run.js [BUILD_DIR [PAGE.md]...]     BUILD_DIR defaults to $BLOOMLAB_BUILD
//
// CONTRIBUTING.md says what happens to each kind of block.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { findSteps } from "./markdown.js";
import { runSession } from "./session.js";

/**
 * @param {string} build
 * @param {string} prefix
 * @returns {NodeJS.ProcessEnv} the environment of a user who installed there
 */
function installBuild(build, prefix) {
  execFileSync("cmake", ["--install", build, "--prefix", prefix], {
    stdio: ["ignore", "ignore", "inherit"],
  });
  const findDirectory = (/** @type {string} */ file) => {
    const [found] = fs.globSync(`**/${file}`, { cwd: prefix });
    if (!found) throw new Error(`the install has no ${file}`);
    return path.dirname(path.join(prefix, found));
  };
  return {
    ...process.env,
    PATH: `${findDirectory("bin/bloomlab")}:${process.env.PATH}`,
    PKG_CONFIG_PATH: findDirectory("bloomlab.pc"),
    LD_LIBRARY_PATH: findDirectory("libbloomlab.so"),
    CMAKE_PREFIX_PATH: prefix,
    LC_ALL: "C.UTF-8",
  };
}

const [build = process.env.BLOOMLAB_BUILD, ...pageArguments] = process.argv.slice(2);
if (!build) throw new Error("missing BUILD_DIR: pass it or set BLOOMLAB_BUILD");
const pages =
  pageArguments.length > 0 ? pageArguments : fs.globSync(["README.md", "docs/*.md"]).sort();
if (pages.length === 0) throw new Error("no README.md or docs/*.md in the working directory");

using prefix = fs.mkdtempDisposableSync(path.join(os.tmpdir(), "bloomlab-prefix-"));
const env = installBuild(build, prefix.path);

/** @param {string} page */
async function checkPage(page) {
  const start = performance.now();
  const steps = findSteps(fs.readFileSync(page, "utf8"));
  const failures = await runSession(steps, env);
  const skipped = steps.filter((step) => step.kind === "skip").length;
  const seconds = ((performance.now() - start) / 1000).toFixed(1);
  const status = failures.length > 0 ? "FAILED" : "ok";
  console.log(`${status} ${page}: ${steps.length} steps, ${skipped} not run, ${seconds} s`);
  for (const { step, error } of failures) {
    console.log(`\n${page}:${step.line}:\n${step.text.trimEnd()}\n${error}`);
    process.exitCode = 1;
  }
}

// One task per core consumes the shared queue.
const queue = pages.values();
await Promise.all(
  Array.from({ length: os.availableParallelism() }, async () => {
    for (const page of queue) await checkPage(page);
  }),
);
