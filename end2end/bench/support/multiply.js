// A large record, made by copying a demo's rows in SQL that both databases take. Only Bawwab can
// seal a payload, so they are written in the clear, and its next start seals, logs and indexes them.

import { sql } from "../../support/store.js";
import { forgetLog } from "./unlog.js";

export const STEPS_PER_PENDING = 500;

const STEPS_PER_SHORT_RUN = 10;
const PENDING_PER_AGENT = 100;
const ARGUMENTS = `'{"order_id":"ORD-20419"}'`;
const RESULT = `'{"content":[{"type":"text","text":"ORD-20419 was delivered."}]}'`;
const HOUR = 3_600_000_000;

/**
 * Half of the steps are in one run, and half in short runs that each have an audit row. The pending
 * calls all wait for one role. There are five times as many ended calls, deliveries, executions
 * and run tokens as pending calls. The copied audit rows break the chain, which no page checks.
 * @param {import("../../support/store.js").Store} store Its server must have stopped.
 * @param {{approval: string, agent: string}} things A pending call, and its agent.
 * @param {number} steps
 * @param {number} hoursAgo When the 22 hours end that it is all spread over.
 * @returns {Promise<string>} The long run's id.
 */
export async function multiply(store, { approval, agent }, steps, hoursAgo) {
  const [half, pending] = [steps / 2, steps / STEPS_PER_PENDING];
  const [runs, ended] = [half / STEPS_PER_SHORT_RUN, 5 * pending];
  const last = Date.now() * 1000 - hoursAgo * HOUR;
  const first = last - 22 * HOUR;
  /** @type {(rows: number, n?: string) => string} */
  const time = (rows, n = "n") => `${first} + (${n}) * ${Math.floor((last - first) / rows)}`;
  /** @type {(table: string, which?: string) => string} */
  const one = (table, which = "1 = 1") => `(SELECT * FROM ${table} WHERE ${which} LIMIT 1)`;

  const longRun = id("run", "0");
  const shortRun = id("run", "n + 1");
  const held = `tenant_id, status, agent_name, token_id, connector_name, connection_id, tool,
    read_only, destination, exact_arguments, requirements, decisions, due_at`;
  /** @type {(n: string) => Record<string, string>} */
  const heldAs = (n) => ({
    id: id("apr", `${steps} + ${n}`),
    call_hash: id("apr", n),
    run_id: longRun,
    arguments: ARGUMENTS,
  });
  const lane = `(SELECT lane_id FROM queue WHERE id = '${approval}')`;
  /** @type {(parity: number, kind: string) => string[]} */
  const stepsOf = (parity, kind) => {
    const [model, n] = [one("calls", "outcome = 'succeeded'"), `2 * n + ${parity}`];
    return [longRun, id("run", `(${n}) / ${STEPS_PER_SHORT_RUN} + 1`)].map((run_id, at) =>
      copy(half / 2, "unsealed_steps", model, "tenant_id, tool", {
        connection_id: "(SELECT MIN(id) FROM connections)",
        id: id("stp", `${at * half} + ${n}`),
        run_id,
        at: time(half, n),
        kind: `'${kind}'`,
        ...(parity ? { result: RESULT, duration_ms: "1" } : { arguments: ARGUMENTS }),
        is_error: "0",
        truncated: "0",
      }),
    );
  };

  const statements = [
    copy(1, "runs", one("runs"), "tenant_id, token_id", {
      id: longRun,
      agent_id: `'${agent}'`,
      started_at: `${first}`,
      last_active_at: `${last}`,
    }),
    copy(runs, "runs", one("runs"), "tenant_id, token_id", {
      id: shortRun,
      agent_id: `'${agent}'`,
      started_at: time(runs),
      last_active_at: time(runs, "n + 1"),
    }),
    ...stepsOf(0, "tool.called"),
    ...stepsOf(1, "tool.result"),
    copy(runs, "audit_log", one("audit_log", `actor LIKE '%${agent}%'`), "tenant_id, actor, hash", {
      id: id("aud", "n"),
      sequence: "(SELECT audit_sequence FROM tenants) + n + 1",
      action: "'credential.access'",
      target: "(SELECT MIN(id) FROM connections)",
      at: time(runs),
    }),
    `UPDATE tenants SET audit_sequence = audit_sequence + ${runs}, tallied_until = 0`,
    "DELETE FROM tallies",
    // Their receiver has gone, and each try would read the log during a measurement.
    "UPDATE streams SET enabled = 0",
    "UPDATE installation SET has_unsealed_record = 1",
    copy(ended, "approvals", one("approvals", "status = 'succeeded'"), held, {
      ...heldAs("n"),
      agent_id: `'${agent}'`,
      created_at: time(ended),
      finished_at: time(ended),
    }),
    copy(pending, "approvals", one("approvals", `id = '${approval}'`), held, {
      ...heldAs(`${ended} + n`),
      agent_id: id("agt", `n / ${PENDING_PER_AGENT}`),
      created_at: `${last}`,
    }),
    copy(
      pending,
      "queue",
      one("queue", `id = '${approval}'`),
      "tenant_id, lane_id, since, due_at",
      {
        id: id("apr", `${steps} + ${ended} + n`),
      },
    ),
    `UPDATE lanes SET calls = calls + ${pending} WHERE id = ${lane}`,
    copy(ended, "deliveries", one("deliveries"), "tenant_id, webhook_id, event, body, attempts", {
      id: id("msg", "n"),
      status: "'delivered'",
      created_at: time(ended),
    }),
    copy(
      ended,
      "executions",
      one("executions"),
      "tenant_id, workflow_id, trigger_id, status, nodes, nodes_done, created_at, due_at",
      { id: id("exe", "n"), delivery_hash: shortRun, run_id: shortRun, finished_at: time(ended) },
    ),
    copy(ended, "tokens", one("tokens", `agent_id = '${agent}'`), "tenant_id, agent_id", {
      id: id("tok", "n"),
      hash: id("tok", "n"),
      run_id: shortRun,
      created_at: time(runs),
      expires_at: time(runs),
    }),
  ];
  // SQLite is faster without its log, and the server turns that on again.
  if (!store.database)
    statements.unshift("PRAGMA journal_mode = OFF", "PRAGMA cache_size = -500000");
  await forgetLog(store);
  await sql(store, statements.join(";\n"));
  // PostgreSQL would have done this by itself as the rows came.
  if (store.database) await sql(store, "ANALYZE");
  return sql(store, `SELECT ${longRun}`);
}

/**
 * Ids that sort by `n`, and before any real one.
 * @param {string} prefix
 * @param {string} n
 */
export function id(prefix, n) {
  return `'${prefix}_${"0".repeat(13)}' || (1${"0".repeat(18)} + ${n})`;
}

/**
 * @param {number} rows
 * @param {string} table
 * @param {string} model A query for the row to copy.
 * @param {string} same The columns that are as in that row.
 * @param {Record<string, string>} own The others, in terms of the copy's number `n`.
 */
export function copy(rows, table, model, same, own) {
  return `INSERT INTO ${table} (${same}, ${Object.keys(own).join(", ")})
    WITH RECURSIVE copies (n) AS (
      SELECT CAST(0 AS BIGINT) UNION ALL SELECT n + 1 FROM copies WHERE n + 1 < ${rows})
    SELECT ${same}, ${Object.values(own).join(", ")} FROM ${model} AS model CROSS JOIN copies`;
}
