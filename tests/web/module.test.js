// The experiments of the WebAssembly module that `npm run page` compiles, without a browser.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { experiments } from "../../web/src/library/experiments.js";
import { IMPORTS, Module } from "../../web/src/library/module.js";
import { runBloomlab } from "./browser.js";

const wasm = fs.readFileSync(new URL("../../build/web/bloomlab.wasm", import.meta.url));
const module = new Module((await WebAssembly.instantiate(wasm, IMPORTS)).instance);

const sumValues = (values) => values.reduce((a, b) => a + b);
const computeTextbookFpr = (bitsPerKey, k) => (1 - Math.exp(-k / bitsPerKey)) ** k;

// The second is overfull, where filters differ by more than the probes' noise.
for (const [bitsPerKey, k] of [
  [8, 2],
  [2, 5],
]) {
  test(`intervals are as wide as the spread of runs, at ${bitsPerKey} bits per key`, () => {
    const settings = { spec: `classic:k=${k}`, keys: 5000, bits: 5000 * bitsPerKey };
    const runs = Array.from({ length: 40 }, (_, run) =>
      experiments.measureFpr(module, { ...settings, run }),
    );
    const errors = runs.map(
      ({ rate, low, high }) => (rate - computeTextbookFpr(bitsPerKey, k)) / ((high - low) / 3.92),
    );
    // Chi-squared with 40 degrees of freedom lies in this range 99.9% of the time.
    const squares = sumValues(errors.map((error) => error ** 2));
    assert.ok(squares > 16.9 && squares < 76.1, `${squares}`);
  });
}

test("with no false positive seen, the interval is an upper bound", () => {
  const { rate, low, high } = experiments.measureFpr(module, {
    spec: "classic:k=16",
    keys: 100,
    bits: 20_000,
    run: 0,
  });
  assert.equal(rate, 0);
  assert.ok(low < 1e-12 && high > 6e-6 && high < 1e-5);
});

test("blocks are uneven, and the full ones make the false positives", () => {
  const measureBlocks = (spec) =>
    experiments.measureBlocks(module, { spec, bits: 12288, keys: 1024, blockBits: 512 });
  const [classic, blocked] = [measureBlocks("classic:k=8"), measureBlocks("blocked:k=8")];
  assert.equal(blocked.blocks.length, 24);
  const expected = (sumValues(blocked.blocks.map(({ fill }) => fill ** 8)) / 24) * blocked.probes;
  const actual = sumValues(blocked.blocks.map(({ falsePositives }) => falsePositives));
  assert.ok(Math.abs(actual - expected) < 5 * Math.sqrt(expected), `${actual}, not ${expected}`);
  assert.ok(classic.topQuartileFraction < 0.33 && blocked.topQuartileFraction > 0.4);
});

test("a workload finds every hit, and its false fraction follows Bayes' rule", () => {
  const result = experiments.runWorkload(module, { spec: "classic", fpr: 0.01, hitRate: 0.1 });
  assert.equal(result.hits, 10_000);
  assert.ok(Math.abs(result.falsePositives - 900) < 150);
  assert.equal(result.saved, 90_000 - result.falsePositives);
  assert.equal(result.expectedFalseFraction.toFixed(4), (900 / 10_900).toFixed(4));
});

test("the hash set's size is the one that the program plans", () => {
  for (const keys of [100, 1e6]) {
    const { plans } = runBloomlab("plan", "-n", `${keys}`, "--fpr", "1%", "--variant", "exact");
    assert.equal(module.c.lab_get_hash_set_bytes(keys, 8), plans[0].bytes);
  }
});
