// Bawwab's own account of a run, read through REST.

import { until } from "../../support/lifetime.js";

/** Well over the longest lease that a killed instance leaves behind. */
export const TAKEOVER_MS = 90_000;

/** @type {(call: {outcome: string}) => boolean} */
export const hasEnded = ({ outcome }) => !["held", "running"].includes(outcome);

/**
 * Reads it once the calls that were cut short have been run or given up.
 * @param {import("./server.js").Server} server
 */
export async function readRecord(server) {
  const admin = server.admin();
  /** @type {(what: string, path: string) => Promise<unknown>} */
  const untilEmpty = (what, path) =>
    until(what, async () => (await admin.get(path)).data.length === 0, TAKEOVER_MS, 200);
  await untilEmpty("approved calls to start", "/v1/approvals?status=approved");
  await untilEmpty("approved calls to end", "/v1/approvals?status=running");
  await untilEmpty("the calls that were cut off to become unknown", "/v1/calls?outcome=running");

  const steps = [];
  for (const { id } of await admin.listAll("/v1/runs")) {
    steps.push(await admin.listAll(`/v1/runs/${id}/steps`));
  }
  return {
    steps: steps.flat(),
    calls: await admin.listAll("/v1/calls"),
    approvals: await admin.listAll("/v1/approvals"),
    grants: await admin.listAll("/v1/tool-grants"),
    audit: await admin.listAll("/v1/audit-log"),
  };
}
