// Data as it was before calls had a log and an index. The next start makes both, of every call.

import { sql } from "../../support/store.js";
import { keysOf } from "./keys.js";
import { select } from "./rows.js";

const TABLES = "unlogged_calls record_heads log_blocks log_hashes index_pages last_uses".split(" ");
/** What an audit entry's hash covers, in order. */
const HASHED = "id sequence action actor target at before after comment".split(" ");

/** @param {import("../../support/store.js").Store} store It has one tenant, and no server. */
export async function forgetLog(store) {
  // Bawwab starts no second log while the audit log tells of a first.
  const deletions = [...TABLES, "audit_log WHERE action = 'call_log.start'"];
  await sql(store, deletions.map((rows) => `DELETE FROM ${rows}`).join(";\n"));
  await chainAuditLog(store);
}

/**
 * Numbers and hashes the entries again, so that the chain has no gap.
 * @param {import("../../support/store.js").Store} store
 */
async function chainAuditLog(store) {
  const [keys, tenant] = [await keysOf(store), await sql(store, "SELECT id FROM tenants")];
  const statements = [];
  let [sequence, hash] = [0, ""];
  for (const entry of await select(store, HASHED, "audit_log ORDER BY sequence")) {
    sequence += 1;
    hash = keys.hash("audit entry", [tenant, hash, Object.values({ ...entry, sequence })]);
    statements.push(
      `UPDATE audit_log SET (sequence, hash) = (${sequence}, '${hash}') WHERE id = '${entry.id}'`,
    );
  }
  const seal = keys.hash("audit head", [tenant, sequence, hash]);
  statements.push(`UPDATE tenants
    SET (audit_sequence, audit_hash, audit_seal) = (${sequence}, '${hash}', '${seal}')`);
  await sql(store, statements.join(";\n"));
}
