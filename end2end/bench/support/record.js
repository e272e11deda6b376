// Bawwab's record of a load: whether it is whole, when it is done, and how much room it takes.

import assert from "node:assert/strict";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { demand } from "../../support/rest.js";
import { sql } from "../../support/store.js";
import { timed } from "./timing.js";

/** @import { Store } from "../../support/store.js" */
/** @typedef {{url: string, admin: import("../../support/admin.js").Admin, store: Store}} Bawwab */

const MOST_CHECKPOINTS = 10;

/**
 * Has every queued call logged and indexed, and gives the seconds that this took. Asking for a
 * checkpoint starts that work at once, so the pause before the background job is not timed.
 * @param {Bawwab} bawwab
 */
export async function catchUp({ url, admin, store }) {
  // Unlike the tests' client, this waits however long a backlog takes.
  const checkpoint = () => demand(`${url}/v1/call-log`, admin.headers, undefined, { signal: null });
  let ms = 0;
  // Calls that were under way when the load ended can join the queue after a checkpoint.
  for (let asked = 0; asked < MOST_CHECKPOINTS; asked++) {
    ms += await timed(checkpoint);
    if ((await sql(store, "SELECT COUNT(*) FROM unlogged_calls")) === "0") return ms / 1000;
  }
  assert.fail(`Calls are still queued for the log after ${MOST_CHECKPOINTS} checkpoints.`);
}

/**
 * The bytes of SQLite's pages that are in use. Free pages are left out, since later calls fill them.
 * @param {Store} store
 */
export async function bytesInUse(store) {
  const bytes = `SELECT (page_count - freelist_count) * page_size
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size`;
  return Number(await sql(store, bytes));
}

/**
 * Each key must be in the arguments and the result of one exported call, and the log must have at
 * least as many entries.
 * @param {Bawwab} bawwab
 * @param {string[]} keys
 */
export async function assertRecorded({ url, admin }, keys) {
  const missing = new Set(keys);
  const response = await fetch(`${url}/v1/calls/export`, { headers: admin.headers });
  assert.ok(response.ok && response.body, `The export answered ${response.status}.`);
  for await (const line of createInterface(Readable.from(response.body))) {
    const call = JSON.parse(line);
    const key = call.arguments?.key;
    if (call.result?.content[0].text === `echo:${key}`) missing.delete(key);
  }
  assert.equal(missing.size, 0, `${missing.size} of ${keys.length} answered calls have no record.`);
  const { size } = await admin.get("/v1/call-log");
  assert.ok(size >= keys.length, `The log has ${size} entries for ${keys.length} answered calls.`);
}
