// People who call with their own OAuth accounts, and connect them again when those have lapsed.

import assert from "node:assert/strict";
import { activate, createAgentForPeople } from "../../support/admin.js";
import { until } from "../../support/lifetime.js";
import { demand } from "../../support/rest.js";
import { addMember } from "../support/members.js";
import { startNotes } from "../support/notes.js";
import { TAKEOVER_MS } from "../support/record.js";
import { askAs, callTool } from "../support/requests.js";

/** @import { Dice } from "../support/dice.js" */
/** @import { Grant } from "../support/notes.js" */
/** @import { Setting, Subject } from "../support/trial.js" */

/**
 * @typedef {object} Person
 * @property {string} name
 * @property {Record<string, string>} session
 * @property {string} token
 * @property {{grant: Grant, kills: number}} [account] The one that they were told is connected.
 */

const NAMES = ["layla", "omar", "huda"];
const ACCOUNT = "/v1/me/accounts/notes";
const REFRESHED = "account refreshed";
const CUT_OFF = "account's refresh cut off";
const LAPSED = "account shown as lapsed";

/** @type {(setting: Setting) => Promise<Subject>} */
export async function accounts({ t, server, trial }) {
  const stall = trial.newStall(CUT_OFF);
  const notes = await startNotes(t, async () =>
    trial.note(trial.seen.has(REFRESHED) && (await stall()) ? CUT_OFF : REFRESHED),
  );
  const people = await admitPeople(server, notes);
  /** The account that each call should be sent with. */
  const grantByOrder = /** @type {Map<string, Grant>} */ (new Map());
  /** @type {Record<"misdirected" | "lost", object[]>} */
  const found = { misdirected: [], lost: [] };

  /** @param {Person} person */
  const connect = async (person) => {
    const { name, session } = person;
    const begun = await askAs(server, session, [200], "POST", `${ACCOUNT}/oauth`);
    if (!begun) return;
    const { grant, callback } = notes.consent(name, begun.body.authorization_url);
    const done = await askAs(server, session, [200], "POST", "/v1/me/oauth/callback", callback);
    if (!done || done.body.problem?.code === "STORE_UNAVAILABLE") return;
    assert.ok(!done.body.problem, JSON.stringify(done.body));
    person.account = { grant, kills: trial.kills };
  };

  /** @type {(person: Person, grant: Grant) => Promise<string>} */
  const call = async ({ name, token }, grant) => {
    const order = `note-${grantByOrder.size}`;
    grantByOrder.set(order, grant);
    const asked = { token, slug: "notes", tool: "whoami", order };
    const { outcome, text } = await callTool(server, { ...asked, over: "mcp" });
    trial.note(`personal ${outcome}`);
    if (outcome === "RESULT" && text !== name) found.misdirected.push({ order, name, text });
    if (outcome === "ACCOUNT_NEEDED" && !grant.hasEnded) found.lost.push({ order, name, outcome });
    return outcome;
  };

  /**
   * Says whether the account both works and is shown as connected. Two calls race for each refresh.
   * @param {Person} person
   */
  const use = async (person) => {
    if (!person.account) return connect(person).then(() => false);
    const { grant, kills } = person.account;
    const outcomes = await Promise.all([call(person, grant), call(person, grant)]);
    const status = (await askAs(server, person.session, [200], "GET", ACCOUNT))?.body.status;
    if (status && status !== "connected") {
      if (status !== "lapsed" || !grant.hasEnded) found.lost.push({ name: person.name, status });
      trial.note(LAPSED);
      person.account = undefined;
    }
    const works = status === "connected" && outcomes.every((it) => it === "RESULT");
    if (works && trial.kills > kills) trial.note("account used after a kill");
    return works;
  };

  /** @type {(person: Person, dice: Dice) => Promise<void>} */
  const act = async (person, dice) => {
    const grant = (await use(person)) && person.account?.grant;
    // Each case comes early, since a refresh that is cut off keeps its person waiting for many kills.
    const revokes = dice.oneIn(8) || (person === people[0] && !trial.seen.has(LAPSED));
    const expires = dice.oneIn(3) || !trial.seen.has(CUT_OFF);
    if (grant && revokes) grant.hasEnded = true;
    if (grant && expires) grant.access = undefined;
    await dice.pause(400);
  };

  return {
    actors: people.map((person) => (dice) => act(person, dice)),
    mustHappen: [CUT_OFF, REFRESHED, LAPSED, "account used after a kill"],
    // An account that is dead but shown as connected is never connected again, and so fails here.
    settle: () =>
      Promise.all(
        people.map((it) => until(`${it.name}'s account to work`, () => use(it), TAKEOVER_MS)),
      ),
    async judge({ calls }) {
      const outcomes = new Map(calls.map((it) => [it.arguments?.order, it.outcome]));
      const runs = Map.groupBy(notes.ran, ({ order }) => order);
      return {
        "a call is sent with the account that its person last connected": notes.ran.filter(
          ({ order, grant }) => grant !== grantByOrder.get(order),
        ),
        "a person gets their own account's result": found.misdirected,
        "an account lapses only if its provider ended it": found.lost,
        "a provider's refresh token is sent again only if its answer was lost": notes.reused(),
        "no personal call ran twice": [...runs.values()].filter((it) => it.length > 1),
        "every personal call that ran is listed as done or unknown": notes.ran.filter(
          ({ order }) => !["succeeded", "unknown"].includes(outcomes.get(order)),
        ),
      };
    },
  };
}

/**
 * Makes the notes a personal connector, and gives people a token for an agent that has it.
 * @param {Setting["server"]} server
 * @param {Awaited<ReturnType<typeof startNotes>>} notes
 * @returns {Promise<Person[]>}
 */
async function admitPeople(server, { endpoint, consent }) {
  const admin = server.admin();
  const connector = { slug: "notes", endpoint, auth_kind: "oauth", account: "personal" };
  const { id } = await admin.post("/v1/mcp-servers", connector);
  const connection = await admin.post("/v1/connections", { mcp_server_id: id });
  const begun = await admin.post(`/v1/connections/${connection.id}/oauth`, { client_id: "bawwab" });
  await admin.post("/v1/oauth/callback", consent("admin", begun.authorization_url).callback);
  await activate(admin, id);
  const agent_id = await createAgentForPeople(admin, "notes.*");
  return Promise.all(
    NAMES.map(async (name) => {
      const session = await addMember(server, name);
      const { body } = await demand(`${server.url()}/v1/me/tokens`, session, { agent_id });
      return { name, session, token: body.token };
    }),
  );
}
