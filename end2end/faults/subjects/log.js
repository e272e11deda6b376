// An auditor who keeps checkpoints of the log of calls, and holds the final log against them.

import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { newFolder } from "../../support/folder.js";
import { verifyReceipt } from "../../support/receipt.js";
import { isConsistent } from "../support/consistency.js";
import { hasEnded } from "../support/record.js";
import { askAsAdmin } from "../support/requests.js";

/** @import { Actor, Setting, Subject } from "../support/trial.js" */

/** `audit verify` checks every call. Receipts are fetched for the unknown ones, and one in so many. */
const RECEIPT_EVERY = 25;
const KEPT = "checkpoint kept through a kill";

/** @type {(setting: Setting) => Promise<Subject>} */
export async function log({ t, server, trial }) {
  /** The last checkpoint before each kill, which is the likeliest to be lost. */
  const kept = /** @type {Map<number, {size: number, checkpoint: string}>} */ (new Map());

  /** @type {Actor} */
  const keep = async (dice) => {
    // Seldom, because a checkpoint adds the waiting calls itself, and the timer must add some too.
    if (!dice.oneIn(15)) return;
    const { kills } = trial;
    const head = (await askAsAdmin(server, [200], "GET", "/v1/call-log"))?.body;
    if (!head?.size) return;
    if (kept.size > 0 && !kept.has(kills)) trial.note(KEPT);
    kept.set(kills, head);
  };

  const verify = async () => {
    const folder = await newFolder(t);
    const flags = [];
    for (const [kills, { checkpoint }] of kept) {
      const file = join(folder, String(kills));
      await writeFile(file, checkpoint);
      flags.push("--checkpoint", file);
    }
    return server.verifyRecord(flags);
  };

  return {
    actors: [keep],
    mustHappen: [KEPT],
    async judge({ calls }) {
      const admin = server.admin();
      const last = await admin.get("/v1/call-log");
      const forks = [];
      for (const { size, checkpoint } of kept.values()) {
        const { proof } = await admin.get(`/v1/call-log/consistency?from=${size}&to=${last.size}`);
        if (!isConsistent(checkpoint, last.checkpoint, proof)) forks.push(checkpoint);
      }

      const misstated = [];
      for (const [place, { id, outcome }] of calls.filter(hasEnded).entries()) {
        if (outcome !== "unknown" && place % RECEIPT_EVERY !== 0) continue;
        const stated = verifyReceipt(await admin.get(`/v1/calls/${id}/receipt`), last.keys[0]);
        if (stated.id !== id || stated.outcome !== outcome) misstated.push({ id, outcome, stated });
      }

      const report = await verify();
      const expected = [
        " entries, intact",
        `Acme: ${calls.length} calls match their log, 0 were purged, 0 have yet to join it`,
        "Acme: it has all that the kept checkpoints cover",
      ];
      return {
        "the log extends every checkpoint": forks,
        "a receipt proves a call's outcome": misstated,
        "audit verify finds every call in the log, and nothing wrong": expected
          .filter((line) => !report.includes(line))
          .map((line) => ({ line, report })),
      };
    },
  };
}
