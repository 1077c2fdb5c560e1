// The committed page, used as a student would, in each supported browser.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import {
  clickButton,
  getText,
  getTexts,
  launchBrowser,
  runBloomlab,
  setSlider,
  waitUntilMeasured,
} from "./browser.js";

const LESSONS = ["build", "trade", "blocks", "removing", "worth", "bound"];

const pageTests = { chromium: [], firefox: [] };

/** Defines a test that loads the page with `fragment` in Chromium. */
const definePageTest = (...definition) => pageTests.chromium.push(definition);

/** The same in Firefox too, which is slower to drive: for behavior that depends on the browser. */
const defineCrossBrowserTest = (...definition) =>
  Object.values(pageTests).forEach((definitions) => definitions.push(definition));

const getBits = async (page) =>
  (await page.$eval(".cells", (cells) => cells.ariaLabel)).replaceAll(/\D/g, "");
const getMarkedIndices = async (page, mark) =>
  (await getTexts(page, `.cell.${mark} small`)).map(Number);
const getStatusText = (page, index = 0) => getText(page, "[role=status]", index);
const countElements = async (page, selector) => (await getTexts(page, selector)).length;
const getFragment = (page) => page.evaluate(() => location.hash);
const runExplain = (words, ...options) =>
  runBloomlab("explain", ...words.map((word) => `--add=${word}`), ...options);

async function getFigures(page, label) {
  const labels = await getTexts(page, ".figure dt");
  return (await getTexts(page, ".figure dd > b")).filter((_, i) => labels[i] === label);
}

async function submitWord(page, inputId, word) {
  await page.$eval(`#${inputId}`, (input, value) => (input.value = value), word);
  await page.focus(`#${inputId}`);
  await page.keyboard.press("Enter");
}

const waitForText = (page, selector, text) =>
  page.waitForFunction(
    (query, expected) => document.querySelector(query)?.textContent.includes(expected),
    {},
    selector,
    text,
  );

async function openLesson(page, number) {
  await page.click(`nav a:nth-of-type(${number})`);
  await waitForText(page, "h1", `${number} ·`);
}

async function reloadPage(page) {
  await page.reload();
  await waitUntilMeasured(page);
}

// Lesson 1

defineCrossBrowserTest(
  "the page and explain give the same bits for the same words",
  "add=",
  async (page) => {
    const words = ["cat", "8 bytes!", "naïve", "猫", "🐈", "a&b=c#d+e", "long ".repeat(60).trim()];
    for (const word of words) await submitWord(page, "add", word);
    assert.equal(await getBits(page), runExplain(words, "-m32", "-k3").bits);
    for (const [m, k] of [
      [2, 1],
      [37, 2],
      [128, 8],
    ]) {
      await setSlider(page, "m", m - 1);
      await setSlider(page, "k", k - 1);
      assert.equal(await getBits(page), runExplain(words, `-m${m}`, `-k${k}`).bits);
    }
    await setSlider(page, "m", 0);
    assert.equal(await getBits(page), "1");
  },
);

definePageTest(
  "a lookup shows its matches and its deciding zero, and the search finds a false positive",
  "add=cat&add=dog&add=owl",
  async (page) => {
    const explainQuery = (word) => runExplain(["cat", "dog", "owl"], `--query=${word}`).queries[0];
    await submitWord(page, "query", "fox");
    assert.match(await getStatusText(page), /Certainly absent/);
    assert.deepEqual(await getMarkedIndices(page, "zero"), [explainQuery("fox").zero]);

    await clickButton(page, "dog");
    assert.match(await getStatusText(page), /Maybe present/);
    assert.deepEqual(
      new Set(await getMarkedIndices(page, "match")),
      new Set(explainQuery("dog").positions),
    );

    const found = new Set();
    for (let i = 0; i < 3; i++) {
      await clickButton(page, "Find a false positive");
      found.add(await getText(page, ".source"));
    }
    assert.deepEqual(
      [...found].map((word) => explainQuery(word).answer),
      Array(3).fill("false-positive"),
    );

    await clickButton(page, "Empty the filter");
    await clickButton(page, "Find a false positive");
    assert.match(await getStatusText(page), /No false positive found/);
  },
);

definePageTest(
  "300 added words are all listed",
  `m=128&k=1&${Array.from({ length: 300 }, (_, i) => `add=w${i}`).join("&")}`,
  async (page) => {
    await submitWord(page, "add", "");
    assert.equal(await countElements(page, ".chip"), 301);
  },
);

defineCrossBrowserTest("a double-click on Add or Look up is one action", "add=", async (page) => {
  await page.type("#add", "ada");
  await clickButton(page, "Add", { count: 2 });
  assert.deepEqual(await getTexts(page, ".chip"), ["ada"]);
  await page.type("#query", "bob");
  await clickButton(page, "Look up", { count: 2 });
  assert.equal(await getText(page, ".source"), "bob");
});

defineCrossBrowserTest(
  "on a phone, the result of the search is in the viewport",
  "m=64&add=cat&add=dog&add=owl",
  async (page) => {
    await clickButton(page, "Find a false positive");
    assert.match(await getStatusText(page), /A false positive/);
    const { top, bottom } = await page.$eval(".status", (status) =>
      status.getBoundingClientRect().toJSON(),
    );
    assert.ok(top >= 0 && bottom <= 660, `top=${top}, bottom=${bottom}`);
  },
  { width: 390, height: 660 },
);

// URL, history and theme

defineCrossBrowserTest(
  "the URL restores the example, and typed words stay text",
  "",
  async (page) => {
    const markup = `<img src=x onerror="throw 1">%20&k=8`;
    await submitWord(page, "add", markup);
    await submitWord(page, "query", markup);
    await page.waitForFunction(() => location.hash.includes("query="));
    const expected = await getText(page, "main");
    await reloadPage(page);
    assert.equal(await getText(page, "main"), expected);
    assert.equal(await getText(page, ".source"), markup);
    assert.equal(await countElements(page, "img"), 0);
  },
);

defineCrossBrowserTest(
  "Back restores the words that an exercise's setup replaced",
  "add=",
  async (page) => {
    const names = ["ada", "bob", "eve"];
    for (const name of names) await submitWord(page, "add", name);
    await clickButton(page, "Set it up");
    assert.deepEqual(await getTexts(page, ".chip"), ["cat", "dog", "owl", "elk"]);
    await page.evaluate(() => history.back());
    await waitForText(page, ".chips", "ada");
    assert.deepEqual(await getTexts(page, ".chip"), names);
  },
);

definePageTest(
  "the URL holds one lesson's state, and the other lessons keep theirs",
  "add=ada&hits=0.5",
  async (page) => {
    assert.equal(await getFragment(page), "#add=ada");
    await submitWord(page, "add", "bob");
    await openLesson(page, 5);
    assert.equal(await getFragment(page), "#lesson=worth&hits=0.5");
    await openLesson(page, 1);
    assert.deepEqual(await getTexts(page, ".chip"), ["ada", "bob"]);
  },
);

defineCrossBrowserTest("the color scheme persists across a reload", "", async (page) => {
  const getBackground = () =>
    page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
  const initial = await getBackground();
  await page.click("#theme");
  const switched = await getBackground();
  await reloadPage(page);
  assert.notEqual(switched, initial);
  assert.equal(await getBackground(), switched);
});

definePageTest("each lesson has its own document title", "", async (page) => {
  for (let number = 1; number <= LESSONS.length; number++) {
    await openLesson(page, number);
    assert.ok(
      (await page.title()).startsWith(`${number}. ${await getText(page, "[aria-current] span")}`),
    );
  }
});

function removeSymbolDispose() {
  const NativeSymbol = Symbol;
  globalThis.Symbol = (name) => NativeSymbol(name);
  for (const name of Object.getOwnPropertyNames(NativeSymbol)) {
    if (name !== "dispose") Symbol[name] = NativeSymbol[name];
  }
}

definePageTest(
  "a browser without Symbol.dispose draws the same bits",
  "",
  async (page) => {
    assert.equal(await page.evaluate(() => typeof Symbol.dispose), "undefined");
    assert.equal(await getBits(page), runExplain(["cat"]).bits);
  },
  { initScript: removeSymbolDispose },
);

// Lesson 2

definePageTest(
  "a million keys leave the page responsive and show progress, and the measurement meets the formula",
  "",
  async (page) => {
    await page.evaluate(() => (location.hash = "lesson=trade&keys=1e6&load=2"));
    await waitForText(page, ".figures", "95% interval");
    // (1 - e^(-1.4))^7
    assert.deepEqual(await getFigures(page, "The formula says"), ["13.8%"]);
    assert.match((await getFigures(page, "Measured"))[0], /13\.[6-9]%/);
    assert.match(await getText(page, ".memory"), /1\.19 MiB/);

    // A slider takes effect synchronously while experiments are pending.
    const [progress, formula] = await page.$eval("#bits", (slider) => {
      const text = document.querySelector("#progress").textContent;
      slider.stepUp(10);
      slider.dispatchEvent(new Event("input"));
      return [text, document.querySelector(".figure b").textContent];
    });
    assert.match(progress, /Measuring: [1-9]\d* of \d\d done/);
    assert.equal(formula, "0.819%");
  },
);

definePageTest(
  "an interval that misses the formula is marked, and others are not",
  "",
  async (page) => {
    for (const [run, expected] of [
      [0, /misses, as 1 in 20/],
      [1, /covers the formula/],
    ]) {
      await page.evaluate((hash) => (location.hash = hash), `lesson=trade&keys=1e6&run=${run}`);
      await waitForText(page, ".figures", expected.source);
      const [formula, , , low, high] = (await getText(page, ".figures"))
        .match(/[\d.]+(?=%)/g)
        .map(Number);
      assert.equal(low <= formula && formula <= high, run === 1, `${formula}, ${low} to ${high}`);
    }
  },
);

// Lesson 3

definePageTest(
  "a blocked lookup reads one cache line, and a classic one several",
  "lesson=blocks",
  async (page) => {
    const outputs = await getTexts(page, ".lookups output");
    const [classic, blocked, simd] = outputs.map((text) => Number(text.split(" ")[1]));
    assert.deepEqual([classic > 3, blocked, simd], [true, 1, 1]);
    assert.equal(await countElements(page, ".whole .fetched"), classic + 2);
    const rates = (await getFigures(page, "False-positive rate")).map(parseFloat);
    assert.ok(rates[0] < rates[1] && rates[1] < rates[2]);

    assert.match(await getText(page, ".lookups h3", 2), /half a cache line/);
    const rows = await page.$$eval(".lookups .panel:last-child .zoomed circle", (dots) =>
      dots.map((dot) => Math.floor(dot.cy.baseVal.value)),
    );
    assert.equal(new Set(rows).size, 8);
    assert.equal(new Set(rows.map((row) => row < 8)).size, 1);
  },
);

definePageTest(
  "the key slider covers exactly the keys in the table",
  "lesson=blocks&key=1535",
  async (page) => {
    assert.match(await getText(page, ".slider"), /of 1,024 keys key 1023$/);
    await setSlider(page, "room", 0);
    assert.match(await getText(page, ".slider"), /of 1,536 keys key 1535$/);
  },
);

// Lesson 4

definePageTest(
  "clearing bits loses a word; counters lose one only to a false positive",
  "lesson=removing",
  async (page) => {
    await clickButton(page, "cat");
    assert.match(await getStatusText(page, 0), /Lost owl/);
    assert.match(await getStatusText(page, 1), /Nothing lost/);
    await clickButton(page, "Remove a false positive");
    assert.match(await getStatusText(page, 1), /Lost .* Remove only what you added/);
  },
);

definePageTest(
  "damaged counters refuse to remove the words that they lost",
  "lesson=removing",
  async (page) => {
    await clickButton(page, "Remove a false positive");
    for (const word of await getTexts(page, ".method:last-child .status strong .key")) {
      await clickButton(page, word);
    }
    assert.match(
      await getText(page, ".method:last-child .status.no"),
      /Refused to remove .* damaged/,
    );
  },
);

definePageTest(
  "a pressed chip means a stored word in both cards",
  "lesson=removing&remove=cat&step=dog",
  async (page) => {
    const stored = await getTexts(page, ".chip[aria-pressed=true]");
    assert.deepEqual(stored, ["dog", "owl", "elk", "yak", "hen", "dog"]);
  },
);

definePageTest(
  "the cuckoo filter evicts, and keeps every word through adds and a removal",
  "lesson=removing",
  async (page) => {
    let evictionCount = 0;
    for (let count = 8; count <= 14; count++) {
      await clickButton(page, "Add the next word");
      assert.match(await getStatusText(page, 2), new RegExp(`found: ${count} of ${count}\\.`));
      evictionCount += await countElements(page, ".slot.moved");
    }
    assert.ok(evictionCount > 0);
    await clickButton(page, "cat", { scope: ".cuckoo" });
    assert.match(await getStatusText(page, 2), /Removed cat.* found: 13 of 13/);
  },
);

// Lesson 5

defineCrossBrowserTest(
  "by keyboard alone: at a hit rate of 0.1%, about nine positives in ten are false",
  "",
  async (page) => {
    const pressKeys = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await page.focus("nav a");
    await pressKeys(...Array(4).fill("Tab"), "Enter");
    await waitForText(page, "h1:focus", "Is it worth it?");
    await pressKeys("Tab", "Home", "ArrowRight");
    await waitUntilMeasured(page);
    assert.deepEqual(await getFigures(page, "Hits"), ["100"]);
    assert.match(await getStatusText(page), /9[0-2]% are false/);
  },
);

definePageTest(
  "a stale result is marked until the new one arrives",
  "lesson=worth",
  async (page) => {
    const isStale = await page.$eval("#hits", (slider) => {
      slider.stepUp();
      slider.dispatchEvent(new Event("input"));
      return document.querySelector("[aria-busy=true] .result") !== null;
    });
    assert.ok(isStale);
    await waitUntilMeasured(page);
    assert.equal(await countElements(page, "[aria-busy=true], progress"), 0);
  },
);

// Lesson 6

defineCrossBrowserTest(
  "every variant has the size that the program plans, above the bound",
  "lesson=bound&target=0.001",
  async (page) => {
    const names = await getTexts(page, ".sizes tbody th");
    const specs = names.map((name) => name.replace(", semi-sorted", ":semi_sorted=1"));
    const builtIns = runBloomlab("list").variants.filter(({ origin }) => origin === "built-in");
    assert.deepEqual(
      new Set(specs),
      new Set([...builtIns.map(({ name }) => name), "cuckoo:semi_sorted=1"]),
    );

    const ratios = (await getTexts(page, ".ratio-bar b")).map(parseFloat);
    const rates = (await getTexts(page, ".sizes td:nth-child(4)")).map(parseFloat);
    for (const [i, spec] of specs.entries()) {
      const [{ bytes }] = runBloomlab("plan", "-n100k", "--fpr=0.1%", `--variant=${spec}`).plans;
      assert.equal(ratios[i].toFixed(2), ((8 * bytes) / 1e5 / Math.log2(1000)).toFixed(2), spec);
      // 500 false positives are expected at 0.1%, so 0.12% is 4.5 standard deviations above it.
      assert.ok(ratios[i] >= 1 && rates[i] > 0 && rates[i] <= 0.12, `${spec}: ${rates[i]}%`);
    }
    assert.equal(names[0], "ribbon");
    assert.equal(ratios[names.indexOf("classic")], 1.44);
  },
);

definePageTest(
  "each step of the solver satisfies one more word and breaks none",
  "lesson=bound",
  async (page) => {
    for (let count = 1; count <= 20; count++) {
      await clickButton(page, "Solve the next");
      assert.deepEqual(await getTexts(page, ".matrix .solved em"), Array(count).fill("✓"));
      const [a, b, c, sum] = (await getText(page, ".equation"))
        .match(/[01]{4}/g)
        .map((bits) => parseInt(bits, 2));
      const fingerprint = parseInt(await getText(page, ".row.active .fingerprint"), 2);
      assert.deepEqual([a ^ b ^ c, sum], [fingerprint, fingerprint]);
    }
    const [rate] = (await getFigures(page, "This filter’s rate")).map(parseFloat);
    assert.ok(Math.abs(rate - 100 / 16) < 0.3, `${rate}%`);
    await clickButton(page, "Try a stranger");
    assert.match(await getText(page, ".solver .status"), /Certainly absent/);
    assert.equal(await getText(page, ".row.query em"), "✕");
  },
);

// Layout

/** The ids of the sliders whose offset in the page changes with their own value. */
function findMovingSliders() {
  const isMoving = (slider) => {
    const offsets = [0, 0.3, 1].map((fraction) => {
      slider.value = Math.round(fraction * slider.max);
      slider.dispatchEvent(new Event("input"));
      return Math.round(slider.getBoundingClientRect().top + scrollY);
    });
    return new Set(offsets).size > 1;
  };
  return [...document.querySelectorAll("[type=range]")].filter(isMoving).map(({ id }) => id);
}

for (const width of [1280, 920, 320]) {
  definePageTest(
    `at ${width} px, no slider moves from under the pointer`,
    "",
    async (page) => {
      for (let number = 1; number <= LESSONS.length; number++) {
        await openLesson(page, number);
        if (number === 2) await waitForText(page, ".figures", "95% interval");
        assert.deepEqual(await page.evaluate(findMovingSliders), [], `lesson ${number}`);
      }
    },
    { width },
  );
}

const INVALID_STATE = `m=1e99&k=-4&keys=NaN&bits=&load=0&key=x&room=0&hits=2&fpr=0&step=%00&remove=%ff&target=7&solved=99&stranger=1e9&query=${"w".repeat(300)}`;

for (const lesson of LESSONS) {
  defineCrossBrowserTest(
    `${lesson} fits viewports from 320 px, with invalid state in its URL`,
    `lesson=${lesson}&${INVALID_STATE}`,
    async (page) => {
      assert.doesNotMatch(await getText(page, "main"), /NaN|undefined|Infinity|…/);
      for (const width of [320, 610, 900, 1130]) {
        await page.setViewport({ width, height: 800 });
        await page.waitForFunction((expected) => innerWidth === expected, {}, width);
        const overflow = await page.$$eval("html, header", (elements) =>
          elements.map((element) => element.scrollWidth - element.clientWidth),
        );
        assert.deepEqual(overflow, [0, 0], `width=${width}`);
      }
    },
    { width: 320 },
  );
}

for (const [browserName, definitions] of Object.entries(pageTests)) {
  describe(browserName, () => {
    let browser;
    before(async () => (browser = await launchBrowser(browserName)));
    after(() => browser?.closeBrowser());
    for (const [name, ...visit] of definitions) test(name, () => browser.visitPage(...visit));
  });
}
