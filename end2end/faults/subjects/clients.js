// A person's MCP client that refreshes its tokens all the time, and now and then has one stolen.

import { createHash } from "node:crypto";
import { createAgentForPeople } from "../../support/admin.js";
import { bearer } from "../../support/rest.js";
import { addMember } from "../support/members.js";
import { askAs } from "../support/requests.js";

/** @import { Actor, Setting, Subject } from "../support/trial.js" */

/**
 * @typedef {object} SignIn
 * @property {string[]} tokens Its refresh tokens. The client sends the last one.
 * @property {string} access
 * @property {number} kills How many there had been when the client was last given tokens.
 * @property {number} [firstSentAt] When the last refresh token was first sent.
 * @property {string} [successor] What that token was exchanged for.
 * @property {boolean} [isStolen]
 */

/** For this long after its first use, a refresh token gives the same successor again. */
const GRACE_MS = 30_000;
const THEFT = "client's old token sent after a kill";
const redirect_uri = "com.example.editor:/oauth";
const code_verifier = "v".repeat(43);
const code_challenge = createHash("sha256").update(code_verifier).digest("base64url");

/** @type {(signIn: SignIn) => string[]} */
const received = ({ tokens, successor }) => (successor ? [...tokens, successor] : tokens);

/** @type {(setting: Setting) => Promise<Subject>} */
export async function clients({ server, trial }) {
  const admin = server.admin();
  const agent_id = await createAgentForPeople(admin, "shop.lookup");
  const session = await addMember(server, "sami");
  const registration = { name: "Editor", redirect_uris: [redirect_uri] };
  const { id: client_id } = await admin.post("/v1/oauth-clients", registration);

  /** @type {SignIn | undefined} */
  let current;
  /** @type {Record<"ended" | "forked" | "refused" | "shutOut" | "robbed", SignIn[]>} */
  const found = { ended: [], forked: [], refused: [], shutOut: [], robbed: [] };

  /** @type {(expected: number[], form: Record<string, string>) => ReturnType<typeof askAs>} */
  const exchange = (expected, form) =>
    askAs(
      server,
      {},
      expected,
      "POST",
      "/oauth/token",
      new URLSearchParams({ client_id, ...form }),
    );
  /** @param {string} refresh_token */
  const present = (refresh_token) =>
    exchange([200, 400], { grant_type: "refresh_token", refresh_token });
  /** @param {SignIn} signIn */
  const ping = async ({ access }) => {
    const message = { jsonrpc: "2.0", id: 1, method: "ping" };
    return (await askAs(server, bearer(access), [200, 401], "POST", "/mcp", message))?.status;
  };

  const signInAgain = async () => {
    const proof = { code_challenge, code_challenge_method: "S256" };
    const request = { response_type: "code", client_id, redirect_uri, ...proof };
    const consent = await askAs(server, session, [200], "POST", "/v1/me/consent", {
      request,
      agent_id,
    });
    if (!consent) return;
    const code = String(new URL(consent.body.redirect_to).searchParams.get("code"));
    const form = { grant_type: "authorization_code", code, redirect_uri, code_verifier };
    const given = (await exchange([200], form))?.body;
    if (!given) return;
    current = { tokens: [given.refresh_token], access: given.access_token, kills: trial.kills };
  };

  /** @param {SignIn} signIn */
  const refresh = async (signIn) => {
    signIn.firstSentAt ??= Date.now();
    const reply = await present(signIn.tokens[signIn.tokens.length - 1]);
    if (!reply) return trial.note("client's refresh unanswered");
    if (reply.status === 400) {
      if (Date.now() - signIn.firstSentAt < GRACE_MS) found.refused.push(signIn);
      return (current = undefined);
    }
    if (trial.kills > signIn.kills) {
      trial.note(`client's refresh ${signIn.successor ? "repeated" : "made"} after a kill`);
    }
    signIn.successor ??= reply.body.refresh_token;
    if (signIn.successor !== reply.body.refresh_token) found.forked.push(signIn);
    Object.assign(signIn, { access: reply.body.access_token, kills: trial.kills });
  };

  /**
   * Sends the newest token whose successor has been used. A rotation that was lost would let it in.
   * @param {SignIn} signIn
   */
  const steal = async (signIn) => {
    const reply = await present(String(received(signIn).at(-3)));
    if (!reply) return;
    found[reply.status === 400 ? "ended" : "robbed"].push(signIn);
    trial.note(THEFT);
    current = undefined;
  };

  /** @type {Actor} */
  const act = async (dice) => {
    const signIn = current;
    if (!signIn) return signInAgain();
    if (signIn.isStolen) return steal(signIn);
    if (trial.kills > signIn.kills) {
      const status = await ping(signIn);
      if (status === 401) found.shutOut.push(signIn);
      if (status === 200) trial.note("client's access token used after a kill");
      const isDue = dice.oneIn(3) || !trial.seen.has(THEFT);
      signIn.isStolen = isDue && status === 200 && received(signIn).length >= 3;
      if (signIn.isStolen) return;
    }
    // It keeps a used token half the time, as a second window would.
    if (signIn.successor && dice.oneIn(2)) {
      signIn.tokens.push(signIn.successor);
      signIn.successor = signIn.firstSentAt = undefined;
    }
    await Promise.all(dice.oneIn(4) ? [refresh(signIn), refresh(signIn)] : [refresh(signIn)]);
    await dice.pause(100);
  };

  return {
    actors: [act],
    mustHappen: [
      ...["client's refresh made after a kill", "client's refresh repeated after a kill"],
      ...["client's access token used after a kill", THEFT],
    ],
    async judge() {
      const revived = [];
      for (const signIn of found.ended) {
        const newest = String(received(signIn).at(-1));
        const statuses = [await ping(signIn), (await present(newest))?.status];
        if (String(statuses) !== "401,400") revived.push({ ...signIn, statuses });
      }
      return {
        "a refresh token has one successor": found.forked,
        "a refresh token that a client was given works": found.refused,
        "an access token that a client was given works": found.shutOut,
        "an old refresh token is refused": found.robbed,
        "a sign-in that a reused token ended stays ended": revived,
      };
    },
  };
}
