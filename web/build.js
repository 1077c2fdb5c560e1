// Builds web/bloomlab.html: the library as WebAssembly, the lessons and their styles, in one file.
// With --check it changes nothing, and fails unless the committed page is what it would write.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { buildSync } from "esbuild";

const ROOT = path.resolve(import.meta.dirname, "..");
const PAGE = "web/bloomlab.html";
const BUILD = "build/web";
const BROWSERS = ["chrome123", "firefox127", "safari17.5"];

/** The licence file of each component that the page embeds. */
const LICENCES = {
  bloomlab: "LICENSE",
  "lit-html": "node_modules/lit-html/LICENSE",
  Inter: "node_modules/@fontsource-variable/inter/LICENSE",
  "Source Serif": "node_modules/@fontsource/source-serif-4/LICENSE",
  xxHash: "/usr/share/doc/libxxhash-dev/copyright",
  "wasi-libc": "/usr/share/doc/wasi-libc/copyright",
};

/** @param {string} file */
const readText = (file) => fs.readFileSync(file, "utf8");

/** @returns {string} the module's path */
function compileLibrary() {
  // The caller's flags would make the build irreproducible.
  const env = { ...process.env, CFLAGS: "", LDFLAGS: "" };
  const runCmake = (/** @type {string[]} */ ...args) =>
    execFileSync("cmake", args, { env, stdio: "inherit" });
  runCmake("-S", "web", "-B", BUILD, "-G", "Ninja", "--log-level=WARNING");
  runCmake("--build", BUILD, "--", "--quiet");
  return `./${BUILD}/bloomlab.wasm`;
}

/**
 * @param {string} entry
 * @param {import("esbuild").BuildOptions} [options]
 */
function bundleEntry(entry, options) {
  const { outputFiles = [] } = buildSync({
    entryPoints: [entry],
    absWorkingDir: ROOT,
    bundle: true,
    minify: true,
    lineLimit: 500,
    legalComments: "none",
    target: BROWSERS,
    write: false,
    ...options,
  });
  return outputFiles[0].text;
}

function collectLicences() {
  const texts = Object.entries(LICENCES).map(
    ([name, file]) => `== ${name} ==\n\n${readText(file)}`,
  );
  return texts.join("\n").replaceAll("&", "&amp;").replaceAll("<", "&lt;");
}

function buildPage() {
  /** @type {Record<string, string>} */
  const placeholders = {
    LICENCES: collectLicences(),
    STYLE: bundleEntry("web/src/style.css", { loader: { ".woff2": "dataurl" } }),
    SCRIPT: bundleEntry("web/src/main.js", {
      alias: { "bloomlab.wasm": compileLibrary() },
      loader: { ".wasm": "binary" },
      define: { WORKER_SOURCE: JSON.stringify(bundleEntry("web/src/library/worker.js")) },
    }),
  };
  return readText("web/src/index.html").replaceAll(
    /\/\* ([A-Z]+) \*\//g,
    (_, name) => placeholders[name],
  );
}

const { values } = parseArgs({ options: { check: { type: "boolean" } } });
process.chdir(ROOT);
const page = buildPage();
if (!values.check) {
  fs.writeFileSync(PAGE, page);
  console.log(`Wrote ${PAGE}, ${Math.round(Buffer.byteLength(page) / 1024)} KiB`);
} else if (page === readText(PAGE)) {
  console.log(`${PAGE} is current`);
} else {
  console.error(
    `${PAGE} is out of date: the library, the lessons or a tool that builds them has changed.\n` +
      'Run "npm run page" and commit it.',
  );
  process.exitCode = 1;
}
