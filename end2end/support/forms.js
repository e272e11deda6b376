// How a person fills in a form. A form goes by its action, and a field by its name.

import assert from "node:assert/strict";
import { leaveBy, press } from "./console.js";

/** @import { Locator, Page } from "playwright-core" */
/** @typedef {Record<string, string | boolean | string[]>} Answers A list ticks boxes or a radio. */

/**
 * @param {Page} page
 * @param {string} action
 * @param {Answers} [answers]
 */
export async function submit(page, action, answers) {
  await press(mainButton(await fill(page, action, answers)));
}

/**
 * Submits a form that must be refused, and gives the summary that says why.
 * @param {Page} page
 * @param {string} action
 * @param {Answers} [answers]
 */
export async function submitRefused(page, action, answers) {
  const status = await leaveBy(mainButton(await fill(page, action, answers)));
  assert.ok(status >= 400 && status < 500, `${action} answered ${status}`);
  return page.getByRole("alert").innerText();
}

/**
 * Opens the disclosure or the confirmation that a form is behind, and fills it in.
 * @param {Page} page
 * @param {string} action
 * @param {Answers} [answers]
 */
export async function fill(page, action, answers = {}) {
  const form = page.locator(`form[action="${action}"]`);
  if (!(await form.isVisible())) {
    const summary = page.locator("details", { has: form }).locator("> summary");
    const asker = page.locator(`button:has(+ [popover] > form[action="${action}"])`);
    await summary.or(asker).click();
  }
  for (const [name, answer] of Object.entries(answers)) {
    const field = form.locator(`[name=${JSON.stringify(name)}]`);
    if (typeof answer === "boolean") await field.setChecked(answer);
    else if (Array.isArray(answer)) await tick(field, answer);
    else if (await field.evaluate((it) => it.matches("select"))) await field.selectOption(answer);
    else await field.fill(answer);
  }
  return form;
}

/** @param {Locator} form */
export function mainButton(form) {
  return form.locator("button:not([type=button], [name=_try])").last();
}

/**
 * Fills in a form, and tries it on past calls in place of saving it.
 * @param {Page} page
 * @param {string} action
 * @param {Answers} [answers]
 */
export async function tryFirst(page, action, answers) {
  await press((await fill(page, action, answers)).locator("button[name=_try]"));
}

/**
 * @param {Locator} options
 * @param {string[]} values
 */
async function tick(options, values) {
  for (const value of values)
    await options.and(options.page().locator(`[value="${value}"]`)).check();
}

/**
 * Chooses a tool's policy, in the drift panel or among the reviewed tools.
 * @param {Page} page
 * @param {string} tool
 * @param {"read" | "approve" | "block" | "remove"} policy
 */
export function choosePolicy(page, tool, policy) {
  return page.locator(`[name^="policy:"][name$=":${tool}"][value=${policy}]`).check();
}
