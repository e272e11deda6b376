// Calls and changes with an `Idempotency-Key`, sent again until they are answered, and after that.

import { until } from "../../support/lifetime.js";
import { bearer } from "../../support/rest.js";
import { TOOLS, receipt } from "../support/business.js";
import { TAKEOVER_MS } from "../support/record.js";
import { send } from "../support/requests.js";

/** @import { Dice } from "../support/dice.js" */
/** @import { Setting, Subject } from "../support/trial.js" */

/**
 * @typedef {object} Keyed
 * @property {string} key Also the call's order, or the name of the API key that the change makes.
 * @property {"call" | "change"} kind
 * @property {number} kills How many there had been when it was first sent.
 * @property {string[]} answers A code, the shop's text, or the id of what was made.
 */

const UNKNOWN = "OUTCOME_UNKNOWN";
const CUT_OFF = "keyed call cut off at the shop";

/** @type {(setting: Setting) => Promise<Subject>} */
export async function keys({ server, trial, shop, agent }) {
  /** @type {Keyed[]} */
  const all = [];
  /** Those whose last try had no answer. */
  const open = /** @type {Set<Keyed>} */ (new Set());

  const [{ answer }, stall, stalled] = [shop, trial.newStall(CUT_OFF), new Set()];
  shop.answer = async (tool, args) => {
    const result = await answer(tool, args);
    if (tool === TOOLS.keyed && (await stall())) stalled.add(args.order);
    return result;
  };

  /** @param {Keyed} keyed */
  const sendOnce = async (keyed) => {
    const { key, kind, answers } = keyed;
    const call = { tool: `shop.${TOOLS.keyed}`, arguments: { order: key } };
    const [identity, path, body] =
      kind === "call"
        ? [bearer(agent.token), "/v1/tool-calls", call]
        : [server.admin().headers, "/v1/api-keys", { name: key }];
    const reply = await send(server, { ...identity, "idempotency-key": key }, "POST", path, body);
    const said = reply?.body.code ?? reply?.body.id ?? reply?.body.content[0].text;
    if (said === "REQUEST_IN_PROGRESS" && stalled.delete(key)) trial.note(CUT_OFF);
    if (!reply || reply.status === 503 || said === "REQUEST_IN_PROGRESS") return open.add(keyed);
    open.delete(keyed);
    // The call was not sent, so a repeat may run in its place.
    if (said === "UPSTREAM_ERROR") return;
    if (said === UNKNOWN) trial.note(`keyed ${kind} ${UNKNOWN}`);
    else if (answers.length > 0 && trial.kills > keyed.kills) {
      trial.note(`keyed ${kind} replayed after a kill`);
    }
    answers.push(said);
  };

  /** @param {Dice} dice */
  const sendNew = async (dice) => {
    const kind = dice.oneIn(3) ? "change" : "call";
    /** @type {Keyed} */
    const keyed = { key: `keyed-${all.length}`, kind, kills: trial.kills, answers: [] };
    await Promise.all(dice.oneIn(4) ? [sendOnce(keyed), sendOnce(keyed)] : [sendOnce(keyed)]);
    all.push(keyed);
    await dice.pause(200);
  };

  /** @param {Dice} dice */
  const sendAgain = async (dice) => {
    const choices = dice.oneIn(2) ? [...open] : all.slice(-20);
    if (choices.length > 0) await sendOnce(dice.pick(choices));
  };

  return {
    actors: [sendNew, sendAgain],
    mustHappen: [CUT_OFF, "keyed call replayed after a kill", "keyed change replayed after a kill"],
    async settle() {
      for (const keyed of all) await sendOnce(keyed);
      const areAllAnswered = async () => {
        for (const keyed of [...open]) await sendOnce(keyed);
        return open.size === 0;
      };
      await until("every key to be released", areAllAnswered, TAKEOVER_MS, 500);
    },
    async judge({ ran }) {
      const orders = new Set(ran.map(({ order }) => order));
      const made = Map.groupBy(await server.admin().listAll("/v1/api-keys"), ({ name }) => name);
      /** @param {Keyed} keyed */
      const truth = ({ key, kind }) =>
        kind === "call" ? orders.has(key) && receipt(key) : made.get(key)?.[0].id;
      return {
        "a key's change is made exactly once": all.filter(
          ({ key, kind }) => kind === "change" && made.get(key)?.length !== 1,
        ),
        "a key's answer is the true one, or unknown": all.filter((keyed) =>
          keyed.answers.some((said) => said !== truth(keyed) && said !== UNKNOWN),
        ),
        // The first answer is lost if the database fails just before it is stored.
        "every repeat of a key gets the same answer": all.filter(
          ({ answers: [first, ...repeats] }) =>
            repeats.some((said) => said !== repeats[0] || ![first, UNKNOWN].includes(said)),
        ),
        "no keyed call ran that was only answered as not sent": all.filter(
          ({ key, answers }) => answers.length === 0 && orders.has(key),
        ),
      };
    },
  };
}
