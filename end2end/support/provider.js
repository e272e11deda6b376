// `oidc-provider` on loopback, with one page on which a person allows or denies.

import assert from "node:assert/strict";
import { generateKeyPairSync, randomUUID } from "node:crypto";
import Provider from "oidc-provider";
import { allowOrigin } from "./browser.js";
import { listen } from "./http.js";

/** @import { IncomingMessage, ServerResponse } from "node:http" */

const HOUR = 3600;
const LASTING = ["AccessToken", "Grant", "IdToken", "Interaction", "RefreshToken", "Session"];

// The provider's own pages fetch a font from another site.
const CONSENT = `<!doctype html><title>Consent</title>
<form method="post">
  <button formaction="?allow">Allow</button> <button formaction="?deny">Deny</button>
</form>`;

/**
 * @param {import("node:test").TestContext} t
 * @param {() => string} account Whose consent it is.
 * @param {import("oidc-provider").Configuration} configuration
 */
export async function startProvider(t, account, configuration) {
  const issuer = await listen(t, async (incoming, outgoing) => {
    if (incoming.url === "/favicon.ico") return outgoing.writeHead(204).end();
    if (!incoming.url?.startsWith("/interaction/")) return provider.callback()(incoming, outgoing);
    return consent(provider, account(), incoming, outgoing);
  });
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  /** @type {Provider} */
  const provider = new Provider(issuer, {
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    cookies: { keys: [randomUUID()] },
    pkce: { required: () => true },
    ttl: Object.fromEntries(LASTING.map((kind) => [kind, HOUR])),
    ...configuration,
    features: { devInteractions: { enabled: false }, ...configuration.features },
  });
  allowOrigin(t, issuer);
  return provider;
}

/**
 * Presses Allow at the provider, and gives the query with which it sends the browser back.
 * @param {string} authorizationUrl
 */
export async function allowWithoutBrowser(authorizationUrl) {
  let url = new URL(authorizationUrl);
  const { origin } = url;
  /** @type {string[]} */
  const cookies = [];
  while (url.origin === origin) {
    const isConsent = url.pathname.startsWith("/interaction/");
    /** @type {Response} */
    const { headers } = await fetch(isConsent ? `${url}?allow` : url, {
      method: isConsent ? "POST" : "GET",
      headers: { cookie: cookies.join("; ") },
      redirect: "manual",
    });
    cookies.push(...headers.getSetCookie().map((cookie) => cookie.split(";")[0]));
    const next = headers.get("location");
    assert.ok(next, `The provider stopped at ${url}.`);
    url = new URL(next, url);
  }
  return Object.fromEntries(url.searchParams);
}

/**
 * @param {Provider} provider
 * @param {string} accountId
 * @param {IncomingMessage} incoming
 * @param {ServerResponse} outgoing
 */
async function consent(provider, accountId, incoming, outgoing) {
  const { params } = await provider.interactionDetails(incoming, outgoing);
  if (incoming.method === "GET") {
    return outgoing.writeHead(200, { "content-type": "text/html" }).end(CONSENT);
  }
  if (incoming.url?.endsWith("?deny")) {
    return provider.interactionFinished(incoming, outgoing, { error: "access_denied" });
  }
  const grant = new provider.Grant({ accountId, clientId: String(params.client_id) });
  grant.addOIDCScope(String(params.scope));
  if (params.resource) grant.addResourceScope(String(params.resource), String(params.scope));
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(incoming, outgoing, result);
}
