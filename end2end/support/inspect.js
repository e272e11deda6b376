// What every page owes its reader, on a desk and on a phone, in light and in dark.

import assert from "node:assert/strict";
import { join } from "node:path";
import axe from "axe-core";

/** @import { Page } from "playwright-core" */

const WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
// The dark scheme changes nothing but colours.
const COLOUR_RULES = ["color-contrast", "link-in-text-block"];

export const DESK = 1280;
export const PHONE = 360;

/**
 * @typedef {object} View
 * @property {number} width
 * @property {"light" | "dark"} colorScheme
 * @property {boolean} unfolded Whether to open every disclosure, for this view and those after it.
 * @property {string[]} [rules] What axe checks, if anything.
 */

/** @type {View[]} */
const VIEWS = [
  { width: PHONE, colorScheme: "light", unfolded: false },
  { width: DESK, colorScheme: "light", unfolded: false, rules: WCAG_22_AA },
  { width: DESK, colorScheme: "dark", unfolded: true, rules: COLOUR_RULES },
  { width: PHONE, colorScheme: "light", unfolded: true, rules: WCAG_22_AA },
];

/**
 * Inspects the open page, and saves a picture of each view if SCREENSHOTS names a folder.
 * @param {Page} page
 * @param {string} name
 * @param {View[]} [views]
 */
export async function inspect(page, name, views = VIEWS) {
  const language = await page.locator("html").getAttribute("lang");
  const faults = await missingMessages(page);
  for (const { width, colorScheme, unfolded, rules } of views) {
    // Colours are the same in both languages.
    if (colorScheme === "dark" && language !== "en") continue;
    const view = `${name}-${language}-${width}-${colorScheme}${unfolded ? "-unfolded" : ""}`;
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ colorScheme });
    if (unfolded) await unfold(page);

    const folder = process.env.SCREENSHOTS;
    if (folder)
      await page.screenshot({ path: join(folder, `${view}.png`), fullPage: true, timeout: 0 });
    const found = [
      ...(await sidewaysScroll(page)),
      ...(width === PHONE ? await smallTargets(page) : []),
      ...(rules ? await violations(page, rules) : []),
    ];
    faults.push(...found.map((fault) => `${view}: ${fault}`));
  }
  assert.equal(faults.length, 0, faults.join("\n"));
}

/** @param {Page} page */
function unfold(page) {
  return page.evaluate(() =>
    document.querySelectorAll("details").forEach((it) => (it.open = true)),
  );
}

/** @param {Page} page */
async function missingMessages(page) {
  const keys = (await page.content()).match(/⟦.*?⟧/g) ?? [];
  return keys.map((key) => `the message ${key} is missing`);
}

/**
 * @param {Page} page
 * @param {string[]} rules Their tags or their ids.
 */
async function violations(page, rules) {
  // Evaluated, since the page's CSP rightly refuses an added script tag.
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const options = JSON.stringify({ runOnly: rules, resultTypes: ["violations"] });
  /** @type {axe.Result[]} */
  const found = await page.evaluate(`axe.run(${options}).then(({ violations }) => violations)`);
  return found.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id} at ${html}\n${failureSummary}`),
  );
}

/**
 * Of the page and of an open confirmation. A card does not scroll, but cuts off what is too wide.
 * @param {Page} page
 */
function sidewaysScroll(page) {
  return page.evaluate(async () => {
    await document.fonts.ready;
    return [...document.querySelectorAll("html, :popover-open, .card")].flatMap((box) => {
      const excess = box.scrollWidth - box.clientWidth;
      const what = box.matches(".card")
        ? `the card "${box.textContent?.slice(0, 40)}" overflows`
        : "scrolls";
      return excess > 0 ? [`${what} sideways by ${excess} px`] : [];
    });
  });
}

/**
 * Finds the controls that are too low for a finger. A link in a sentence is not one.
 * @param {Page} page
 */
function smallTargets(page) {
  return page.evaluate(() =>
    [...document.querySelectorAll("button, .button, select, summary, .option, nav a")]
      .filter((it) => it.checkVisibility() && it.getBoundingClientRect().height < 43.5)
      .map((it) => `${it.outerHTML.slice(0, 80)} is too small to touch`),
  );
}
