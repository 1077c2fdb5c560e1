// Opens the committed page from disk in a browser, and runs the native program beside it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import puppeteer from "puppeteer-core";

export const PAGE_URL = new URL("../../web/bloomlab.html", import.meta.url).href;
const TIMEOUT_MS = 60_000;

/** The environment variable `variable` overrides the search for `program` on PATH. */
const BROWSERS = {
  chromium: {
    program: "chromium",
    variable: "CHROMIUM",
    options: {
      browser: "chrome",
      args: [
        "--disable-gpu",
        "--disable-quic",
        "--disable-component-update",
        "--force-prefers-reduced-motion",
        // Chromium does not start as root with its sandbox.
        ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
      ],
    },
  },
  firefox: {
    program: "firefox-esr",
    variable: "FIREFOX",
    options: { browser: "firefox", extraPrefsFirefox: { "ui.prefersReducedMotion": 1 } },
  },
};

const findProgram = (program) =>
  execFileSync("sh", ["-c", `command -v ${program}`], { encoding: "utf8" }).trim();

/**
 * All tests share one tab, because a new one is slow to start.
 * @param {keyof typeof BROWSERS} name
 */
export async function launchBrowser(name) {
  const { program, variable, options } = BROWSERS[name];
  const executablePath = process.env[variable] ?? findProgram(program);
  const browser = await puppeteer.launch({ executablePath, ...options });
  const page = await browser.newPage();
  page.setDefaultTimeout(TIMEOUT_MS);
  /** @type {string[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("request", (request) => {
    const url = request.url();
    if (![PAGE_URL, "blob:", "data:"].some((prefix) => url.startsWith(prefix))) errors.push(url);
  });
  let visitCount = 0;

  /** Loads the page and calls `callback`. Fails on a script error or a request for another URL. */
  async function visitPage(fragment, callback, { width = 1280, height = 800, initScript } = {}) {
    errors.length = 0;
    await page.setViewport({ width, height });
    const script = initScript && (await page.evaluateOnNewDocument(initScript));
    await page.goto(`${PAGE_URL}?${visitCount++}#${fragment}`);
    if (script) await page.removeScriptToEvaluateOnNewDocument(script.identifier);
    await waitUntilMeasured(page);
    await callback(page);
    assert.deepEqual(errors, []);
  }
  return { visitPage, closeBrowser: () => browser.close() };
}

/** Resolves once every experiment that the page shows has run. */
export async function waitUntilMeasured(page) {
  await page.waitForFunction(
    () => document.querySelector("body:not([data-measuring]) h1, #failure:not([hidden])") !== null,
  );
  assert.equal(await getText(page, "#failure"), "");
}

/** The text of each element that matches `selector`, with whitespace collapsed. */
export const getTexts = (page, selector) =>
  page.evaluate(
    (query) =>
      Array.from(document.querySelectorAll(query), (element) =>
        element.textContent.replaceAll(/\s+/g, " ").trim(),
      ),
    selector,
  );

export const getText = async (page, selector, index = 0) => (await getTexts(page, selector))[index];

/** Clicks the first button in `scope` whose text is `label`. */
export async function clickButton(page, label, { scope = "main", count = 1 } = {}) {
  const button = await page.evaluateHandle(
    (query, text) =>
      [...document.querySelectorAll(query)].find((element) => element.textContent.trim() === text),
    `${scope} button`,
    label,
  );
  assert.ok(button.asElement(), `no button "${label}" in ${scope}`);
  await button.click({ count });
}

/** Sets a slider to the step with this index. */
export const setSlider = (page, id, index) =>
  page.$eval(
    `#${id}`,
    (slider, value) => {
      slider.value = value;
      slider.dispatchEvent(new Event("input"));
    },
    index,
  );

/** The JSON that the native program prints. */
export function runBloomlab(...args) {
  assert.ok(process.env.BLOOMLAB_BUILD, "set BLOOMLAB_BUILD to the build directory");
  const program = path.join(process.env.BLOOMLAB_BUILD, "bloomlab");
  return JSON.parse(execFileSync(program, [...args, "--json"], { encoding: "utf8" }));
}
