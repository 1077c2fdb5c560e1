import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { findAnchors, findLinks } from "./markdown.js";

const ROOT = path.resolve(import.meta.dirname, "../..");
const readText = (file) => fs.readFileSync(file, "utf8");

function hasTarget(page, link) {
  const [file, anchor] = link.split("#");
  const target = file ? path.resolve(path.dirname(page), file) : page;
  if (!fs.existsSync(target)) return false;
  return !anchor || !target.endsWith(".md") || findAnchors(readText(target)).includes(anchor);
}

test("every link and image in the docs resolves to an existing file and heading", () => {
  const links = fs
    .globSync(["*.md", "docs/*.md"], { cwd: ROOT })
    .flatMap((page) => findLinks(readText(path.join(ROOT, page))).map((link) => [page, link]));
  assert.ok(links.length > 0);
  assert.deepEqual(
    links.filter(([page, link]) => !hasTarget(path.join(ROOT, page), link)),
    [],
  );
});
