// A person's calls beside a service agent's, and what people who are not calling cost in memory.

import assert from "node:assert/strict";
import { test } from "node:test";
import { foundTenant, serve } from "../support/bawwab.js";
import { MB, memory } from "../support/memory.js";
import { setting } from "../support/setting.js";
import { newStore, sql } from "../support/store.js";
import { connectEcho, startEcho } from "./support/echo.js";
import { CALLERS, firstCall, load } from "./support/load.js";
import { copy, id } from "./support/multiply.js";
import { EMAIL, connectPerson } from "./support/person.js";
import { printTable } from "./support/table.js";
import { atLeast, atMost, judge } from "./support/targets.js";
import { median } from "./support/timing.js";

/** @import { Store } from "../support/store.js" */
/** @import { Target } from "./support/load.js" */

const PEOPLE = setting("BENCH_PEOPLE", 10_000);
const SLUGS = ["mail", "code", "tickets"];
const TURNS = 5;

test("people with three accounts each", async (t) => {
  const store = await newStore(t, "SQLite");
  const targets = await setUp(t, store);
  const start = async () => {
    const server = await serve(t, [], {}, { store });
    const [service, person] = targets.map((it) => ({ ...it, endpoint: `${server.url}/mcp` }));
    await firstCall(service);
    await firstCall(person);
    return { ...server, service, person, mb: await memory(server.pid, "VmRSS") };
  };

  const few = await start();
  await few.stop("SIGTERM");
  await copyPerson(store);
  const many = await start();
  /** @type {Record<"service" | "person", number[]>} */
  const rates = { service: [], person: [] };
  for (let turn = 0; turn < TURNS; turn += 1) {
    for (const who of /** @type {const} */ (["service", "person"])) {
      const { perSecond, wrong } = await load(many[who], CALLERS);
      assert.equal(wrong, 0);
      rates[who].push(perSecond);
    }
  }

  const [service, person] = [median(rates.service), median(rates.person)];
  const bytes = ((many.mb - few.mb) * MB) / PEOPLE;
  printTable(
    [`${PEOPLE} people`, "Figure", "Target", "Met"],
    [
      ["A service agent's reads/s", service],
      [
        "A person's reads/s",
        person,
        ...judge("A person's reads/s", atLeast(0.9, "a service agent's"), person, service),
      ],
      [
        "Bytes for each idle person",
        bytes,
        ...judge("Bytes for each idle person", atMost(2000), bytes),
      ],
    ],
  );
});

/**
 * A service agent and one person. Gives what each of them calls.
 * @param {import("node:test").TestContext} t
 * @param {Store} store
 * @returns {Promise<Target[]>}
 */
async function setUp(t, store) {
  const [echo, { url, stop }] = [await startEcho(t), await serve(t, [], {}, { store })];
  const admin = (await foundTenant(store, "Acme", url)).adminAt(url);
  const service = await connectEcho({ url, admin }, echo);
  const person = await connectPerson({ url, admin }, echo, SLUGS);
  await stop("SIGTERM");
  return [service, person];
}

/**
 * Copies the person, with their token and accounts. A copy's credentials would not open.
 * @param {Store} store
 */
function copyPerson(store) {
  const user_id = id("usr", "n");
  const person = `(SELECT * FROM users WHERE email = '${EMAIL}')`;
  const token = "(SELECT * FROM tokens WHERE user_id IS NOT NULL)";
  const account = `tenant_id, connector_id, destination, status, credential, issued_at,
    missing_scopes, created_at`;
  const statements = [
    copy(PEOPLE, "users", person, "tenant_id, name, roles, created_at", {
      id: user_id,
      email: "'person' || n || '@example.com'",
    }),
    copy(PEOPLE, "tokens", token, "tenant_id, agent_id, expires_at, created_at", {
      id: id("tok", "n"),
      hash: id("tok", "n"),
      user_id,
    }),
    copy(PEOPLE, "personal_accounts", "(SELECT *, rowid AS at FROM personal_accounts)", account, {
      id: id("acc", `n * ${SLUGS.length} + at`),
      user_id,
    }),
  ];
  return sql(store, statements.join(";\n"));
}
