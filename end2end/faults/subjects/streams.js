// Two SIEMs that take the record. One answers at once. The other refuses some batches, and keeps
// others waiting until Bawwab is killed.

import { json } from "node:stream/consumers";
import { listen } from "../../support/http.js";
import { until } from "../../support/lifetime.js";
import { TAKEOVER_MS, hasEnded } from "../support/record.js";

/** @import { Setting, Subject } from "../support/trial.js" */

const CUT_OFF = "stream's batch cut off";
const REFUSE_EVERY = 4;

/** @type {(setting: Setting) => Promise<Subject>} */
export async function streams(setting) {
  const { server, trial } = setting;
  const stall = trial.newStall(CUT_OFF);
  let batches = 0;
  const siems = [
    await startSiem(setting, "steady", async () => true),
    await startSiem(setting, "unsteady", async () => {
      const wasKilled = await stall();
      if (wasKilled) trial.note(CUT_OFF);
      return !wasKilled && (trial.isOver || ++batches % REFUSE_EVERY !== 0);
    }),
  ];

  return {
    actors: [],
    mustHappen: [CUT_OFF],
    async judge({ calls, audit }) {
      const admin = server.admin();
      const haveCaughtUp = async () =>
        (await admin.list("/v1/streams")).every(({ behind }) => behind === 0);
      await until("the streams to catch up", haveCaughtUp, TAKEOVER_MS, 200);

      const ids = new Set(calls.map(({ id }) => id));
      /** @type {(find: (siem: (typeof siems)[0]) => unknown[]) => unknown[]} */
      const atEach = (find) => siems.flatMap((siem) => find(siem).map((it) => [siem.name, it]));
      return {
        "every call that has ended is streamed with its outcome": atEach(({ outcomes }) =>
          calls.filter((call) => hasEnded(call) && outcomes.get(call.id) !== call.outcome),
        ),
        "every streamed call is on the record": atEach(({ outcomes }) =>
          [...outcomes].filter(([id, outcome]) => !ids.has(id) || !outcome),
        ),
        "every audit entry is streamed": atEach(({ entries }) =>
          audit.filter(({ id, sequence }) => entries.get(sequence) !== id),
        ),
        "a stream's cursor never goes back": atEach(({ starts }) =>
          starts.flatMap((places) => places.filter((place, at) => place < places[at - 1])),
        ),
        "audit entries are streamed in order": atEach(({ entries }) =>
          [...entries.keys()].filter((sequence, at, all) => at > 0 && sequence !== all[at - 1] + 1),
        ),
      };
    },
  };
}

/**
 * A receiver with a stream of its own. It drops repeats by their id, as a real one is told to.
 * @param {Setting} setting
 * @param {string} name
 * @param {() => Promise<boolean>} takesBatch
 */
async function startSiem({ t, server, trial }, name, takesBatch) {
  /** Each event's place in the order of first arrival, by its id. */
  const taken = /** @type {Map<string, number>} */ (new Map());
  /** For audit entries and for calls, the place at which each batch began. */
  const starts = /** @type {number[][]} */ ([[], []]);
  /** Each call's latest outcome, by its id. A `call.missing` event has none. */
  const outcomes = /** @type {Map<string, string | undefined>} */ (new Map());
  /** Each audit entry's id, by its sequence and in the order of arrival. */
  const entries = /** @type {Map<number, string>} */ (new Map());

  const url = await listen(t, async (incoming, outgoing) => {
    const { events } = /** @type {any} */ (await json(incoming));
    if (!(await takesBatch())) return outgoing.writeHead(503).end();
    trial.note(`batch taken by the ${name} SIEM`);
    for (const { id, type, data } of events) {
      if (taken.has(id)) continue;
      taken.set(id, taken.size);
      if (type === "audit") entries.set(data.sequence, data.id);
      else outcomes.set(data.id, data.outcome);
    }
    for (const [kind, places] of starts.entries()) {
      const first = events.find((/** @type {any} */ it) => (it.type === "audit") === (kind === 0));
      if (first) places.push(Number(taken.get(first.id)));
    }
    return outgoing.end();
  });
  await server.admin().post("/v1/streams", { name, url, format: "signed", from_start: true });
  return { name, outcomes, entries, starts };
}
