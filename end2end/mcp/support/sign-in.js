// The official clients, given a URL and no token.

import assert from "node:assert/strict";
import * as v2 from "@modelcontextprotocol/client";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { allowOrigin } from "../../support/browser.js";
import { listen } from "../../support/http.js";
import { defer } from "../../support/lifetime.js";
import { connectPython } from "./clients.js";

/** @import { TestContext } from "node:test" */
/** @import { Call } from "./clients.js" */
/** @typedef {(url: string) => Promise<URL>} Browse Consents, and gives where the browser ends. */
/** @typedef {(call: Call) => Promise<any>} Caller */
/** @typedef {(t: TestContext, endpoint: string, browse: Browse) => Promise<Caller>} SignIn */

const INFO = { name: "bawwab-end2end", version: "1" };

/** @type {SignIn} */
export async function signInTypeScript1(t, endpoint, browse) {
  const { authProvider, returned } = await newAuthProvider(t, browse);
  const newTransport = () => new StreamableHTTPClientTransport(new URL(endpoint), { authProvider });
  const [first, client] = [newTransport(), new Client(INFO)];
  await assert.rejects(new Client(INFO).connect(first), UnauthorizedError);
  await first.finishAuth(String(returned().get("code")));
  await client.connect(newTransport());
  defer(t, () => client.close());
  return (call) => client.callTool(call);
}

/** @type {SignIn} */
export async function signInTypeScript2(t, endpoint, browse) {
  const { authProvider, returned } = await newAuthProvider(t, browse);
  const newTransport = () =>
    new v2.StreamableHTTPClientTransport(new URL(endpoint), { authProvider });
  const newClient = () => new v2.Client(INFO, { versionNegotiation: { mode: "auto" } });
  const [first, client] = [newTransport(), newClient()];
  await assert.rejects(newClient().connect(first), v2.UnauthorizedError);
  await first.finishAuth(returned());
  await client.connect(newTransport());
  defer(t, () => client.close());
  return (call) => client.callTool(call);
}

/** @type {SignIn} */
export async function signInPython(t, endpoint, browse) {
  const agent = await connectPython(t, endpoint, "", [], (url) => {
    allowOrigin(t, new URL(url).origin);
    return browse(url);
  });
  return async (call) => (await agent.call(call)).result;
}

/**
 * What a TypeScript client needs of its program: a loopback address, a browser and a memory.
 * @param {TestContext} t
 * @param {Browse} browse
 */
async function newAuthProvider(t, browse) {
  const origin = await listen(t, async (_, outgoing) => outgoing.end("Signed in"));
  allowOrigin(t, origin);
  const redirectUrl = `${origin}/callback`;
  /** @type {Record<string, any>} */
  const kept = {};
  /** @type {(name: string) => (value: unknown) => void} */
  const keep = (name) => (value) => void (kept[name] = value);
  const authProvider = {
    redirectUrl,
    clientMetadata: { client_name: "TypeScript client", redirect_uris: [redirectUrl] },
    clientInformation: () => kept.client,
    saveClientInformation: keep("client"),
    tokens: () => kept.tokens,
    saveTokens: keep("tokens"),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: keep("verifier"),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: keep("discovery"),
    /** @param {URL} url */
    redirectToAuthorization: async (url) => keep("query")((await browse(url.href)).searchParams),
  };
  return { authProvider, returned: () => kept.query };
}
