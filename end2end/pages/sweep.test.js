import assert from "node:assert/strict";
import { test } from "node:test";
import { startDemo, startFresh } from "../support/bawwab.js";
import { openBrowser } from "../support/browser.js";
import { PASSWORD, acceptInvitation, leaveBy, visit } from "../support/console.js";
import { fill, mainButton, submit, submitRefused, tryFirst } from "../support/forms.js";
import { inspect } from "../support/inspect.js";
import { everyPage, thingsOfDemo } from "../support/pages.js";
import { LANGUAGES } from "../support/words.js";

for (const language of LANGUAGES) {
  test(`every page of the demo is accessible and fits a phone (${language})`, async (t) => {
    const { url, admin, inviteUrl } = await startDemo(t);
    const things = await thingsOfDemo(t, admin);
    const pages = everyPage(things);
    const page = await openBrowser(t, url);
    /** @type {(name: string, address: string, act?: () => Promise<unknown>) => Promise<void>} */
    const check = (name, address, act) =>
      t.test(name, async () => {
        await visit(page, address, language);
        await act?.();
        await inspect(page, name);
      });

    await check("sign-in", "/sign-in");
    await check("sign-on-refused", "/sign-on/callback");
    await check("invite", new URL(inviteUrl).pathname);
    await acceptInvitation(page, inviteUrl);
    for (const [name, address] of Object.entries(pages)) await check(name, address);
    await check("rejected-credential", "/tools/crm?tab=connections");
    await check("wizard-rejected", "/tools/connect/verify?connector=crm");

    // What only a form leads to.
    const agent = `/agents/${things.agent}`;
    await check("confirmation", `${agent}?tab=settings`, () => fill(page, `${agent}/delete`));
    await check("refused-form", "/admin?tab=users", () =>
      submitRefused(page, "/admin/users", { email: "nobody" }),
    );
    await check("new-token", `${agent}?tab=tokens`, () => submit(page, `${agent}/tokens`));
    await check("new-key", "/admin?tab=keys", () =>
      submit(page, "/admin/keys", { name: "Reports" }),
    );
    await check("playground-verdicts", `${agent}/playground?tool=shop.orders.list`, () =>
      submit(page, `${agent}/playground/call`),
    );
    const { grant_id } = await admin.get(`/v1/calls/${things.call}`);
    await check("simulation", pages["tools-grants"], () =>
      tryFirst(page, `/grants/${grant_id}/delete`),
    );
    const { id } = await admin.post("/v1/agents", { name: "Short-lived" });
    await check("not-found", `/agents/${id}?tab=settings`, async () => {
      await admin.delete(`/v1/agents/${id}`);
      assert.equal(await leaveBy(mainButton(await fill(page, `/agents/${id}/settings`))), 404);
    });

    await check("used-invitation", new URL(inviteUrl).pathname);
    await check("one-grant", `/tools?tab=grants&id=${grant_id}`);
    await check("docs", "/docs");
    await check("docs-search", "/docs?q=webhook");
    await check("docs-operation", "/docs?operation=create_mcp_server");
  });

  test(`so are the pages of an empty tenant (${language})`, async (t) => {
    const { url, setupUrl } = await startFresh(t);
    const page = await openBrowser(t, url);
    const setup = new URL(setupUrl).pathname;
    await visit(page, setup, language);
    await inspect(page, "setup");
    await submit(page, setup, { tenant: "Acme", email: "admin@example.com", password: PASSWORD });

    for (const path of [
      "/",
      "/approvals",
      "/tools",
      "/agents",
      "/projects",
      "/runs",
      "/workflows",
    ]) {
      const name = `empty-${path.slice(1) || "home"}`;
      await t.test(name, async () => {
        await visit(page, path, language);
        await inspect(page, name);
      });
    }
  });
}

test("inspecting finds what is wrong with a page", async (t) => {
  const { url } = await startFresh(t);
  const page = await openBrowser(t, url);
  await visit(page, "/sign-in", "en");
  await page.locator("main").evaluate((main) => {
    main.insertAdjacentHTML("beforeend", "<details><summary>⟦lost⟧</summary><input></details>");
    main.querySelector("button")?.style.setProperty("scale", "0.5");
    main.style.minWidth = "400px";
  });

  await assert.rejects(
    inspect(page, "spoilt"),
    /⟦lost⟧ is missing.*scrolls sideways.*too small to touch.*label at <input/s,
  );
});
