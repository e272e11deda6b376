// `tools/list`, every page and every list in a tenant of 5,000 tools and 2,000 agents, beside a
// tenant of a tenth that size. None may slow down by more than its answer grows.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createAgent } from "../support/admin.js";
import { startDemo } from "../support/bawwab.js";
import { acceptWithoutBrowser } from "../support/console.js";
import { everyPage, thingsOfDemo } from "../support/pages.js";
import { newStore } from "../support/store.js";
import { TOOLS_EACH, addAgents, addConnectors } from "./support/crowd.js";
import { DATABASES } from "./support/databases.js";
import { everyList } from "./support/lists.js";
import { headers } from "./support/load.js";
import { printTable } from "./support/table.js";
import { atMost, judge } from "./support/targets.js";
import { medians } from "./support/timing.js";

/** @import { TestContext } from "node:test" */
/** @import { Database } from "../support/store.js" */
/** @typedef {() => Promise<{ms: number, bytes: number}>} Request */
/** @typedef {Awaited<ReturnType<typeof compare>>} Comparison */

const [TOOLS, AGENTS] = [5000, 2000];
const FEW = 5;
const [WARM_UPS, TIMINGS] = [5, 15];
const WORST = 10;
const CHOSEN = new RegExp(process.env.BENCH_REQUESTS ?? "");

/**
 * How many times slower a request may be, if its answer is so many times larger. The first bound
 * allows for noise in a request of a millisecond, and the second for noise in a long one.
 * @param {number} growth
 */
const allowedFor = (growth) => Math.max(2, 1.25 * growth);

for (const database of DATABASES) {
  test(`lists and pages of a large tenant on ${database}`, async (t) => {
    const [small, large] = [await start(t, database, 0.1), await start(t, database, 1)];
    t.diagnostic(`The demo has nothing to ask these about: ${large.untimed.join(", ")}`);
    const chosen = /** @type {const} */ (["tools/list", "Pages", "REST lists"])
      .map((group) => ({
        group,
        names: Object.keys(large[group]).filter((name) => CHOSEN.test(`${group}: ${name}`)),
      }))
      .filter(({ names }) => names.length > 0);
    assert.ok(chosen.length > 0, "BENCH_REQUESTS matches nothing.");
    for (const { group, names } of chosen) {
      const comparisons = [];
      for (const name of names) {
        comparisons.push(await compare(name, [small[group][name], large[group][name]]));
      }
      report(`${group} on ${database}`, comparisons);
    }
  });
}

/**
 * The demo, which gives every page something to show, with that share of the tools and agents.
 * @param {TestContext} t
 * @param {Database} database
 * @param {number} share
 */
async function start(t, database, share) {
  const { url, admin, inviteUrl } = await startDemo(t, await newStore(t, database));
  const things = await thingsOfDemo(t, admin);
  const { lists, untimed } = await everyList(admin, things);
  const connectors = (share * TOOLS) / TOOLS_EACH;
  await addConnectors(t, admin, connectors);
  await addAgents(admin, share * AGENTS, connectors);
  const all = await createAgent(admin, { grants: ["*"] });
  const grants = Array.from({ length: FEW }, (_, at) => `system-${at}.tool_0`);
  const few = await createAgent(admin, { grants });
  const wide = await createAgent(admin, { grants: ["system-0.*"] });

  const cookie = await acceptWithoutBrowser(url, inviteUrl);
  /** @type {(paths: string[][]) => Record<string, Request>} */
  const asAdmin = (paths) =>
    Object.fromEntries(paths.map(([name, path]) => [name, () => send(url + path, { cookie })]));
  const pagesOfAll = Object.entries(everyPage({ ...things, agent: all.id }))
    .filter(([, path]) => path.includes(all.id))
    .map(([name, path]) => [`${name}, of an agent with all tools`, path]);

  return {
    untimed,
    /** @type {Record<string, Request>} */
    "tools/list": {
      "all tools": () => listTools(`${url}/mcp`, all.token, share * TOOLS),
      "a few tools": () => listTools(`${url}/mcp`, few.token, FEW),
      "one connector, by a grant": () => listTools(`${url}/mcp`, wide.token, TOOLS_EACH),
      "one connector, at /mcp/<slug>": () =>
        listTools(`${url}/mcp/system-0`, all.token, TOOLS_EACH),
    },
    Pages: asAdmin([...Object.entries(everyPage(things)), ...pagesOfAll]),
    /** @type {Record<string, Request>} */
    "REST lists": {
      ...asAdmin([
        ...Object.entries(lists),
        ["/v1/warnings", "/v1/warnings"],
        ["effective-config, all tools", `/v1/agents/${all.id}/effective-config`],
        ["effective-config, a few tools", `/v1/agents/${few.id}/effective-config`],
      ]),
      "/v1/tools, all tools": () => send(`${url}/v1/tools`, headers(all.token)),
      "/v1/tools, a few tools": () => send(`${url}/v1/tools`, headers(few.token)),
    },
  };
}

/**
 * Every page of the list. Parsing is not timed, since that alone would grow in proportion.
 * @param {string} endpoint
 * @param {string} token
 * @param {number} expected How many of the added tools it must have.
 */
async function listTools(endpoint, token, expected) {
  let [ms, bytes, found] = [0, 0, 0];
  /** @type {string | undefined} */
  let cursor;
  do {
    const request = { jsonrpc: "2.0", id: 1, method: "tools/list", params: { cursor } };
    const page = await send(endpoint, headers(token), JSON.stringify(request));
    /** @type {{tools: {name: string}[], nextCursor?: string}} */
    const { tools, nextCursor } = JSON.parse(Buffer.from(page.body).toString()).result;
    ms += page.ms;
    bytes += page.bytes;
    found += tools.filter(({ name }) => /tool_\d+$/.test(name)).length;
    cursor = nextCursor;
  } while (cursor);
  assert.equal(found, expected);
  return { ms, bytes };
}

/**
 * @param {string} url
 * @param {Record<string, string>} itsHeaders
 * @param {string} [posted]
 */
async function send(url, itsHeaders, posted) {
  const began = performance.now();
  const response = await fetch(url, {
    method: posted ? "POST" : "GET",
    headers: { ...itsHeaders, "accept-encoding": "identity" },
    body: posted,
    redirect: "manual",
  });
  const body = await response.arrayBuffer();
  const ms = performance.now() - began;
  assert.equal(response.status, 200, url);
  return { ms, bytes: body.byteLength, body };
}

/**
 * @param {string} name
 * @param {Request[]} both To the small tenant, and to the large one.
 */
async function compare(name, both) {
  const bytes = await medians(both, WARM_UPS, async (request) => (await request()).bytes);
  const ms = await medians(both, TIMINGS, async (request) => (await request()).ms);
  const [slowing, allowed] = [ms[1] / ms[0], allowedFor(bytes[1] / bytes[0])];
  return { name, ms, bytes, slowing, allowed, excess: slowing / allowed };
}

/**
 * Prints all that are out of proportion, and at least the worst few. The worst of all is judged.
 * @param {string} group
 * @param {Comparison[]} comparisons
 */
function report(group, comparisons) {
  const sorted = comparisons.toSorted((one, other) => other.excess - one.excess);
  const over = sorted.filter(({ excess }) => excess > 1).length;
  const title = `${group}: ${over} of ${sorted.length} out of proportion`;
  printTable(
    [title, "Bytes, small", "Bytes, large", "ms, small", "ms, large", "Times slower", "Allowed"],
    sorted
      .slice(0, Math.max(over, WORST))
      .map(({ name, bytes, ms, slowing, allowed }) => [name, ...bytes, ...ms, slowing, allowed]),
  );
  const [{ name, slowing, allowed }] = sorted;
  judge(`${group}, times slower at worst: ${name}`, atMost(allowed), slowing);
}
