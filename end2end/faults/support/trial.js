// What everyone in one run shares: the kills so far, and the cases that have occurred.

import { EventEmitter, once } from "node:events";

/** @import { TestContext } from "node:test" */
/** @import { openBusiness } from "./business.js" */
/** @import { Evidence } from "./claims.js" */
/** @import { Dice } from "./dice.js" */
/** @import { Server } from "./server.js" */

/** @typedef {ReturnType<typeof newTrial>} Trial */
/** @typedef {(dice: Dice) => Promise<unknown>} Actor Takes one turn. */
/** @typedef {Record<string, unknown[]>} Breaches The cases that break each claim. */

/**
 * @typedef {object} Subject One part of Bawwab, kept at work through the faults.
 * @property {Actor[]} actors
 * @property {string[]} mustHappen Without each of these, a claim would hold for want of a case.
 * @property {() => Promise<unknown>} [settle] Finishes what the last kill left open.
 * @property {(evidence: Evidence) => Promise<Breaches>} judge
 */

/**
 * @typedef {Awaited<ReturnType<typeof openBusiness>>} Business
 * @typedef {Business & {t: TestContext, server: Server, trial: Trial}} Setting
 */

/** Work that was cut off waits for its lease to run out, and then needs time to catch up. */
const KILLS_BETWEEN_STALLS = 15;

export function newTrial() {
  const signals = new EventEmitter();
  const trial = {
    kills: 0,
    isOver: false,
    /** How often each case has occurred. */
    seen: /** @type {Map<string, number>} */ (new Map()),
    /** @param {string} event */
    note: (event) => void trial.seen.set(event, (trial.seen.get(event) ?? 0) + 1),
    noteKill() {
      trial.kills++;
      trial.note("kill");
      signals.emit("release", true);
    },
    end() {
      trial.isOver = true;
      signals.emit("release", false);
    },
    /**
     * Gives a function that now and then waits for the next kill, and says whether it did. A system
     * calls it before answering, since chance alone seldom kills at that moment.
     * @param {string} event It stalls more often until this has occurred.
     */
    newStall(event) {
      let [resumedAt, hasStalled] = [-1, false];
      return async () => {
        if (hasStalled) [resumedAt, hasStalled] = [trial.kills, false];
        const gap = trial.seen.has(event) ? KILLS_BETWEEN_STALLS : 1;
        if (trial.isOver || trial.kills < resumedAt + gap) return false;
        hasStalled = true;
        return Boolean((await once(signals, "release"))[0]);
      };
    },
  };
  return trial;
}
