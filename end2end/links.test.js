// The manual holds together.

import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { ROOT, anchors, links } from "./support/markdown.js";

const PAGES = readdirSync(join(ROOT, "docs"), { encoding: "utf8", recursive: true })
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);

/** @param {string} page */
const read = (page) => readFileSync(join(ROOT, page), "utf8");

/**
 * @param {string} page
 * @param {string} link
 */
function leadsSomewhere(page, link) {
  const [path, anchor] = link.split("#");
  const target = path ? join(dirname(page), path) : page;
  return existsSync(join(ROOT, target)) && (!anchor || anchors(read(target)).includes(anchor));
}

test("every relative link leads to a file, and to a heading in it", () => {
  const broken = ["README.md", "CHANGELOG.md", ...PAGES].flatMap((page) =>
    links(read(page))
      .filter((link) => !URL.canParse(link) && !leadsSomewhere(page, link))
      .map((link) => `${page}: ${link}`),
  );
  assert.deepEqual(broken, []);
});

test("the README's table has every page, once", () => {
  const [, table] = read("README.md").split("## Documentation");
  assert.deepEqual(
    links(table)
      .filter((link) => link.startsWith("docs/"))
      .sort(),
    PAGES.toSorted(),
  );
});

test("the contents page has every other page, once", () => {
  const listed = links(read("docs/README.md")).map((link) => `docs/${link}`);
  assert.deepEqual(["docs/README.md", ...listed].sort(), PAGES.toSorted());
});
