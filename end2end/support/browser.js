// Chromium, watched: an error, a CSP violation or a request to another origin fails the test.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { chromium } from "playwright-core";
import { PATIENCE_MS, defer } from "./lifetime.js";

// Whatever a page or the browser itself asks for, only loopback is dialled.
export const LOOPBACK_ONLY = [
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  "--no-proxy-server",
];

/** @type {Set<string>} */
const allowed = new Set();

/**
 * Lets a sign-in lead to the origin of an OAuth provider or client, until the test ends.
 * @param {import("node:test").TestContext} t
 * @param {string} origin
 */
export function allowOrigin(t, origin) {
  allowed.add(origin);
  defer(t, () => allowed.delete(origin));
}

/**
 * @param {import("node:test").TestContext} t
 * @param {string} origin
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export async function openBrowser(t, origin, options) {
  const browser = await chromium.launch({ executablePath: findChromium(), args: LOOPBACK_ONLY });
  /** @type {string[]} */
  const faults = [];
  /** @type {string[]} */
  const excused = [];
  defer(t, async () => {
    await browser.close();
    for (const error of excused) {
      if (faults.includes(error)) faults.splice(faults.indexOf(error), 1);
    }
    assert.equal(faults.length, 0, `The browser met:\n${faults.join("\n")}`);
  });

  const context = await browser.newContext({ baseURL: origin, locale: "en", ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  context.on("console", (message) => {
    if (message.type() === "error") faults.push(`${message.text()} (${message.location().url})`);
  });
  // A refused form answers with a 4xx document, which Chromium logs. Each excuses its own line.
  context.on("response", (response) => {
    const [request, status] = [response.request(), response.status()];
    const isForm = request.isNavigationRequest() && request.method() === "POST";
    if (!isForm || status < 400 || status >= 500) return;
    const answer = `a status of ${status} (${response.statusText()}) (${response.url()})`;
    excused.push(`Failed to load resource: the server responded with ${answer}`);
  });
  context.on("weberror", (error) => faults.push(`Uncaught ${error.error()}`));
  context.on("request", (request) => {
    const to = new URL(request.url()).origin;
    if (to !== origin && !allowed.has(to)) faults.push(`A request to ${request.url()}`);
  });
  // Chromium logs no error for a violation that a script catches, or that is only reported.
  await context.addInitScript(() => {
    addEventListener("securitypolicyviolation", (event) => {
      console.error(`CSP violation: ${event.violatedDirective} ${event.blockedURI}`);
    });
  });
  return context.newPage();
}

export function findChromium() {
  const name = process.env.CHROMIUM || "chromium";
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const path = folders.map((folder) => resolve(folder, name)).find(existsSync);
  assert.ok(path, `${name} is missing. Run \`sudo apt-get install chromium\`, or set CHROMIUM.`);
  return path;
}
