// Searches of a history, each with the calls that it must find.

import assert from "node:assert/strict";
import { DAY, FIRST_CUSTOMER, RARE_VALUE, emailOf, idOf, nameOf } from "./history.js";

/** @import { Call } from "./history.js" */
/** @import { Past } from "./past.js" */
/** @typedef {{query: Record<string, string>, fits: (call: Call) => boolean}} Filter */
/** @typedef {{path: string, ids: string[]}} Search */

const PAGE = 50;

/** @type {Filter} */
const RARE = { query: { q: RARE_VALUE }, fits: (it) => it.isRare };

/**
 * @param {Past} past
 * @returns {Record<string, Search>}
 */
export function firstPages(past) {
  /** @type {(name: string) => Filter} */
  const agent = (name) => ({
    query: { agent_id: past.agents[name] },
    fits: (it) => it.agent === name,
  });
  /** @type {(name: string) => Filter} */
  const tool = (name) => ({ query: { tool: `shop.${name}` }, fits: (it) => it.tool === name });
  /** @type {(name: string) => Filter} */
  const outcome = (name) => ({ query: { outcome: name }, fits: (it) => it.outcome === name });
  /** @type {(q: string, fits: Filter["fits"]) => Filter} */
  const inResult = (q, fits) => ({
    query: { q },
    fits: (it) => it.outcome === "succeeded" && fits(it),
  });

  const [since, until] = [21, 14].map((days) => new Date(past.history.end - days * DAY));
  /** @type {Filter} */
  const week = {
    query: { since: since.toISOString(), until: until.toISOString() },
    fits: (it) => it.at >= since.getTime() && it.at <= until.getTime(),
  };
  const customer = FIRST_CUSTOMER + 4411;
  /** @type {Filter["fits"]} */
  const isTheirs = (it) => it.customer === customer;
  const name = inResult(nameOf(customer), (it) => nameOf(it.customer) === nameOf(customer));

  /** @type {Record<string, Filter[]>} */
  const filters = {
    "No filter": [],
    "A busy agent": [agent("support")],
    "A quiet agent": [agent("intern")],
    "A tool": [tool("refund")],
    "An outcome": [outcome("failed")],
    "An earlier week": [week],
    "A word in most calls": [inResult("SAR", () => true)],
    "A customer's number": [{ query: { q: `${customer}` }, fits: isTheirs }],
    "An email": [inResult(emailOf(customer), isTheirs)],
    "An Arabic name": [name],
    "Agent, tool and outcome": [agent("billing"), tool("refund"), outcome("failed")],
    "Agent, name and week": [agent("support"), name, week],
    "Agent and outcome that never meet": [agent("support"), outcome("refused")],
  };
  return Object.fromEntries(
    Object.entries(filters).map(([label, all]) => [label, searchOf(past, all)]),
  );
}

/** @param {Past} past */
export const rareSearch = (past) => searchOf(past, [RARE]);

/**
 * @param {import("../../support/admin.js").Admin} admin
 * @param {Search} search
 */
export async function assertFinds(admin, { path, ids }) {
  /** @type {{data: {id: string}[], searched_back_to: string | null}} */
  const { data, searched_back_to } = await admin.get(path);
  assert.equal(searched_back_to, null, `${path} stopped at its limit.`);
  assert.deepEqual({ path, ids: data.map(({ id }) => id) }, { path, ids });
}

/** @type {(past: Past, filters: Filter[]) => Search} */
function searchOf({ history }, filters) {
  const query = Object.assign({ limit: `${PAGE}` }, ...filters.map((it) => it.query));
  const ids = [];
  for (const call of history.matching((call) => filters.every(({ fits }) => fits(call)))) {
    if (ids.push(idOf("cal", call)) === PAGE) break;
  }
  return { path: `/v1/calls?${new URLSearchParams(query)}`, ids };
}
