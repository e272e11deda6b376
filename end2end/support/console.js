// How a person gets into the console, and around it.

import assert from "node:assert/strict";
import { openBrowser } from "./browser.js";
import { demand } from "./rest.js";

/** @import { BrowserContextOptions, Locator, Page } from "playwright-core" */
/** @import { Language } from "./words.js" */

export const PASSWORD = "open sesame, doorkeeper";
const DIRECTIONS = { en: "ltr", ar: "rtl" };

/**
 * A browser in which the tenant's admin has signed in.
 * @param {import("node:test").TestContext} t
 * @param {{url: string, admin: import("./admin.js").Admin}} bawwab
 * @param {BrowserContextOptions} [options]
 */
export async function openAsAdmin(t, { url, admin }, options) {
  const { user } = await admin.get("/v1/session");
  const { invite_url } = await admin.post(`/v1/users/${user.id}/invite`);
  const page = await openBrowser(t, url, options);
  await acceptInvitation(page, invite_url);
  return page;
}

/**
 * Opens a page, and checks that it is that page in that language.
 * @param {Page} page
 * @param {string} address A path, with or without a query.
 * @param {Language} language
 */
export async function visit(page, address, language) {
  const [path, query] = address.split("?");
  const response = await page.goto(`${path}?${query ? `${query}&` : ""}lang=${language}`);
  assert.equal(response?.status(), 200, address);
  await islandsReady(page);
  assert.equal(new URL(page.url()).pathname, path);
  assert.equal(await page.locator("html").getAttribute("lang"), language);
  assert.equal(await page.locator("html").getAttribute("dir"), DIRECTIONS[language]);
}

/**
 * Presses a link or a button, and gives the status of the page that it leads to.
 * @param {Locator} control
 */
export async function leaveBy(control) {
  const page = control.page();
  const [response] = await Promise.all([
    page.waitForResponse((it) => it.request().isNavigationRequest() && it.status() !== 303),
    page.waitForEvent("load"),
    control.click(),
  ]);
  await islandsReady(page);
  return response.status();
}

/**
 * Presses a link or a button that must work.
 * @param {Locator} control
 */
export async function press(control) {
  const status = await leaveBy(control);
  if (status === 200) return;
  const why = await control.page().locator("[role=alert], .empty").allTextContents();
  assert.fail(`${control} answered ${status}: ${why.join(" ")}`);
}

/**
 * Islands load after the page does. Leaving sooner would hide their errors, or cause some.
 * @param {Page} page
 */
async function islandsReady(page) {
  const { isScripted, isSignedIn } = await page.evaluate(() => ({
    isScripted: matchMedia("(scripting: enabled)").matches,
    isSignedIn: document.body.matches(".inside"),
  }));
  if (!isScripted) return;
  // Only a signed-in page has an island that says when it is ready.
  if (isSignedIn) await page.waitForFunction(() => "ready" in document.documentElement.dataset);
  else await page.waitForLoadState("networkidle");
}

/**
 * @param {Page} page
 * @param {string} inviteUrl
 */
export async function acceptInvitation(page, inviteUrl) {
  await page.goto(inviteUrl);
  await submitPassword(page);
}

/**
 * Gives the session's cookie.
 * @param {string} url
 * @param {string} inviteUrl
 */
export async function acceptWithoutBrowser(url, inviteUrl) {
  const invitation = { token: inviteUrl.split("/").at(-1), password: PASSWORD };
  const { cookie } = await demand(`${url}/v1/invitations/accept`, {}, invitation);
  assert.ok(cookie);
  return cookie;
}

/**
 * Asks for the home page while signed out, and signs in where that leads.
 * @param {Page} page
 * @param {string} email
 */
export async function signIn(page, email) {
  await page.goto("/");
  assert.equal(new URL(page.url()).pathname, "/sign-in");
  await page.locator("input[name=email]").fill(email);
  await submitPassword(page);
}

/** @param {Page} page */
async function submitPassword(page) {
  await islandsReady(page);
  const field = page.locator("input[name=password]");
  await field.fill(PASSWORD);
  await field.press("Enter");
  await page.waitForURL(({ pathname }) => pathname === "/" || pathname === "/me");
  await islandsReady(page);
}

/**
 * Approves the call whose page is open.
 * @param {Page} page
 * @param {string} comment
 */
export async function approve(page, comment) {
  await page.locator("input[name=comment]").fill(comment);
  await press(page.locator("button[name=decision][value=approve]"));
}

/**
 * Checks that the page's content says this, where it can be seen.
 * @param {Page} page
 * @param {string} text
 */
export async function assertSays(page, text) {
  const said = await page.locator("main").innerText();
  assert.ok(said.includes(text), `The page does not say "${text}":\n${said}`);
}
