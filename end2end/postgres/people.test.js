// People who sign in from the official clients, while each request goes to another instance.

import assert from "node:assert/strict";
import { test } from "node:test";
import { signInPython, signInTypeScript1, signInTypeScript2 } from "../mcp/support/sign-in.js";
import { activate, createAgentForPeople } from "../support/admin.js";
import { openBrowser } from "../support/browser.js";
import { newCluster } from "../support/cluster.js";
import { PASSWORD, acceptWithoutBrowser, assertSays, press, visit } from "../support/console.js";
import { inspect } from "../support/inspect.js";
import { until } from "../support/lifetime.js";
import { startNotes } from "../support/oauth.js";
import { allowWithoutBrowser, startProvider } from "../support/provider.js";
import { wordsOf } from "../support/words.js";

/** @import { Page } from "playwright-core" */
/** @import { Language } from "../support/words.js" */

const WHOAMI = { name: "notes__whoami", arguments: {} };

/** @type {{name: string, signIn: typeof signInPython, signsOn: boolean, language: Language}[]} */
const PEOPLE = [
  { name: "layla", signIn: signInTypeScript1, signsOn: false, language: "en" },
  { name: "omar", signIn: signInTypeScript2, signsOn: true, language: "ar" },
  { name: "huda", signIn: signInPython, signsOn: false, language: "en" },
  { name: "sami", signIn: signInPython, signsOn: true, language: "en" },
];

test("each person signs in, connects their own account, and calls as themselves", async (t) => {
  const present = { name: "admin" };
  const { url, admin, notes } = await startCompany(t, () => present.name);
  const callers = [];
  let anothersLink;

  for (const [at, { name, signIn, signsOn, language }] of PEOPLE.entries()) {
    present.name = name;
    const [say, email] = [wordsOf(language), `${name}@example.com`];
    if (!signsOn)
      await acceptWithoutBrowser(
        url,
        (await admin.post("/v1/users", { email, roles: [] })).invite_url,
      );
    const page = await openBrowser(t, url, { locale: language });
    // The Python client stops listening as soon as it has its code.
    await page.route("**/favicon.ico", (route) => route.fulfill({ status: 204 }));
    /** @param {string} view */
    const inspectOnce = async (view) => at < 2 && inspect(page, view);

    const call = await signIn(t, `${url}/mcp`, async (authorizationUrl) => {
      await page.goto(authorizationUrl);
      if (signsOn)
        await page.getByRole("link", { name: say("sign-on-enter"), exact: true }).click();
      if (signsOn) await press(button(page, "Allow"));
      else await enterPassword(page, email);
      await assertSays(page, say("client-unverified"));
      await inspectOnce("consent");
      await button(page, say("consent-allow")).click();
      await page.waitForURL(({ origin }) => origin !== url);
      return new URL(page.url());
    });

    const { code, url: link } = (await call(WHOAMI))._meta["bawwab/outcome"];
    assert.equal(code, "ACCOUNT_NEEDED");
    if (anothersLink) assert.equal((await page.request.get(anothersLink)).status(), 403);
    anothersLink = link;
    await page.goto(link);
    await inspectOnce("account");
    await press(button(page, say("account-sign-in")));
    await page.getByRole("link", { name: say("continue") }).click();
    await button(page, "Allow").click();
    await page.getByText(say("account-status-connected"), { exact: true }).waitFor();
    assert.equal((await call(WHOAMI)).content[0].text, name);
    await visit(page, "/me", language);
    await inspectOnce("own");
    callers.push(call);
  }

  await notes.expireAccess();
  const answers = await Promise.all(
    callers.map(async (call) => (await call(WHOAMI)).content[0].text),
  );
  assert.deepEqual(
    answers,
    PEOPLE.map(({ name }) => name),
  );

  const [, layla] = await admin.list("/v1/users");
  await admin.patch(`/v1/users/${layla.id}`, { status: "suspended" });
  await until("her grant to be revoked at the provider", () => notes.revokedGrants.length === 1);
  assert.equal((await callers[1](WHOAMI)).content[0].text, "omar");
});

/**
 * Three instances with single sign-on, a server with personal accounts, and an agent for people.
 * @param {import("node:test").TestContext} t
 * @param {() => string} account Who is at the providers' pages.
 */
async function startCompany(t, account) {
  const { url, instances, found } = await newCluster(t);
  await Promise.all(instances.map((it) => it.start()));
  const admin = (await found())(instances[0].url);

  const client = { client_id: "bawwab", client_secret: "a secret" };
  const { issuer } = await startProvider(t, account, {
    clients: [{ ...client, redirect_uris: [`${url}/sign-on/callback`] }],
    claims: { email: ["email", "email_verified"] },
    findAccount: (_, accountId) => ({
      accountId,
      claims: () => ({ sub: accountId, email: `${accountId}@example.com`, email_verified: true }),
    }),
  });
  await admin.put("/v1/sign-on", { ...client, issuer, group_roles: [], domains: ["example.com"] });

  const notes = await startNotes(t, undefined, account);
  const server = {
    slug: "notes",
    endpoint: notes.endpoint,
    auth_kind: "oauth",
    account: "personal",
  };
  const { id } = await admin.post("/v1/mcp-servers", server);
  const connection = await admin.post("/v1/connections", { mcp_server_id: id });
  const begun = await admin.post(`/v1/connections/${connection.id}/oauth`, {});
  await admin.post("/v1/oauth/callback", await allowWithoutBrowser(begun.authorization_url));
  await activate(admin, id);
  await createAgentForPeople(admin, "notes.*");
  return { url, admin, notes };
}

/** @type {(page: Page, name: string) => import("playwright-core").Locator} */
const button = (page, name) => page.getByRole("button", { name, exact: true });

/** @type {(page: Page, email: string) => Promise<void>} */
async function enterPassword(page, email) {
  await page.locator("input[name=email]").fill(email);
  await page.locator("input[name=password]").fill(PASSWORD);
  await press(page.locator("form:has(input[name=password]) button:not([type=button])"));
}
