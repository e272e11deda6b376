import assert from "node:assert/strict";
import { test } from "node:test";
import { connectServer, createAgent } from "./support/admin.js";
import { startBawwab, startFresh } from "./support/bawwab.js";
import { openBrowser } from "./support/browser.js";
import { PASSWORD, assertSays, openAsAdmin, press, visit } from "./support/console.js";
import { startEverything } from "./support/everything.js";
import { fill, submit, submitRefused } from "./support/forms.js";
import { startShop } from "./support/shop.js";
import { LANGUAGES, wordsOf } from "./support/words.js";

/** @import { Page } from "playwright-core" */

const VERIFY = "/tools/connect/verify";
const GRANT = "/tools/connect/grant";
const [READ, WRITE, PROMPT] = ["get-sum", "toggle-simulated-logging", "prompt:simple-prompt"];

for (const language of LANGUAGES) {
  const say = wordsOf(language);

  for (const javaScriptEnabled of [true, false]) {
    const how = `${language}, JavaScript ${javaScriptEnabled ? "on" : "off"}`;

    test(`a new admin goes from nothing to a first call (${how})`, async (t) => {
      const everything = await startEverything(t);
      const { url, setupUrl } = await startFresh(t);
      const page = await openBrowser(t, url, { locale: language, javaScriptEnabled });
      /** @type {(key: string) => Promise<void>} */
      const follow = (key) => press(page.getByRole("link", { name: say(key), exact: true }));
      // Islands answer in place. Without them, the same button asks the server.
      /** @type {(preset: string) => Promise<void>} */
      const tickPreset = (preset) =>
        javaScriptEnabled ? intent(page, preset).click() : press(intent(page, preset));
      /** @type {(text: string) => Promise<void>} */
      const summarySays = async (text) => {
        if (!javaScriptEnabled) await press(intent(page, "preview"));
        await page.locator("#summary").getByText(text).waitFor();
      };

      await page.goto(setupUrl);
      const founder = { tenant: "Acme", email: "admin@example.com", password: PASSWORD };
      await submit(page, new URL(setupUrl).pathname, founder);
      await follow("connect-a-system");

      // Steps 1 and 2: one press connects and checks.
      await press(page.locator(`a[href="${VERIFY}"]`));
      assert.equal(await page.locator("[name=token]").isVisible(), false);
      await submit(page, VERIFY, { endpoint: everything.endpoint, slug: "everything" });
      assert.ok(await page.locator("[data-health=connected]").isVisible());
      const verdict = await page.locator("main").innerText();
      await follow("continue");

      // Step 3: nothing is ticked until someone asks.
      const all = await toolsIn(page, "[name=tool]");
      const marked = await page
        .locator(".item", { has: page.getByText(say("read-only"), { exact: true }) })
        .locator(".row > code")
        .allTextContents();
      // Resources and prompts only read, and their names have a kind before a colon.
      const reads = all.filter((name) => marked.includes(name) || name.includes(":"));
      assert.ok(verdict.includes(say("tools-discovered", { count: all.length })), verdict);
      assert.ok(reads.includes(READ) && reads.includes(PROMPT) && !reads.includes(WRITE));
      assert.deepEqual(await ticked(page), []);
      for (const [preset, tools] of Object.entries({ all, "read-only": reads, none: [] })) {
        await tickPreset(preset);
        assert.deepEqual(await ticked(page), tools, preset);
      }

      await row(page, WRITE).getByRole("checkbox").check();
      if (javaScriptEnabled) {
        await page.getByRole("searchbox").fill("GET-SUM");
        assert.deepEqual(await toolsIn(page, "[name=tool]:visible"), [READ]);
        // "All" ticks what is shown, and leaves the hidden rows as they are.
        await tickPreset("all");
        assert.deepEqual(await ticked(page), [READ, WRITE]);
      } else {
        assert.equal(await page.getByRole("searchbox").count(), 0);
      }
      await row(page, READ).getByRole("checkbox").check();
      await press(intent(page, "next"));

      // Step 4: the tool that the filter hid is still chosen, and as a write it waits.
      assert.deepEqual(await toolsIn(page, "[role=switch]"), [READ, WRITE]);
      assert.deepEqual(await ticked(page), [WRITE]);
      assert.equal(await intent(page, "publish").count(), 0);
      const firstLoad = await loadedAt(page);
      await fill(page, GRANT, { new_agent: "Calculator" });
      await summarySays(say("summary-draft", { agent: "Calculator", version: 1 }));
      await summarySays(say("these-will-wait", { tools: WRITE }));
      assert.ok(await intent(page, "publish").isVisible());
      await row(page, WRITE).getByRole("switch").uncheck();
      await summarySays(say("none-will-wait"));
      assert.equal((await loadedAt(page)) === firstLoad, javaScriptEnabled);

      // Back keeps every answer, also two steps away.
      await press(intent(page, "back"));
      assert.deepEqual(await ticked(page), [READ, WRITE]);
      await press(intent(page, "back"));
      await follow("continue");
      await press(intent(page, "next"));
      assert.equal(await page.locator("[name=new_agent]").inputValue(), "Calculator");
      assert.deepEqual(await ticked(page), []);
      await row(page, WRITE).getByRole("switch").check();
      await press(intent(page, "draft"));

      // Step 5: it is a draft until someone publishes.
      await assertSays(page, say("stands-draft", { version: 1 }));
      await assertSays(page, say("these-will-wait", { tools: WRITE }));
      await press(page.getByRole("button", { name: say("wizard-publish"), exact: true }));
      await assertSays(page, say("stands-published", { version: 1 }));
      await follow("test-in-playground");

      assert.deepEqual(everything.calls, []);
      await submit(page, `${new URL(page.url()).pathname}/call`, {
        "/arguments/a": "19",
        "/arguments/b": "23",
      });
      await assertSays(page, "The sum of 19 and 23 is 42.");
      assert.deepEqual(everything.calls, [READ]);
      assert.equal(await page.locator("html").getAttribute("lang"), language);
    });
  }

  test(`a wrong token is explained, and never shown (${language})`, async (t) => {
    const shop = await startShop(t);
    const page = await openAsAdmin(t, await startBawwab(t));
    const wrong = "a-key-to-another-door";
    const answers = { auth_kind: "bearer", endpoint: shop.endpoint, token: wrong };
    const assertNoSecret = async () => {
      const everywhere = [page.url(), await page.content()];
      for (const field of await page.locator("input").all())
        everywhere.push(await field.inputValue());
      for (const secret of [wrong, shop.token]) assert.ok(!everywhere.join().includes(secret));
    };

    // A refused form keeps its values, all but the secret.
    await visit(page, VERIFY, language);
    const summary = await submitRefused(page, VERIFY, { ...answers, slug: "no good" });
    assert.ok(summary.includes(say("flaw-not_a_slug")), summary);
    assert.equal(await page.locator("[name=endpoint]").inputValue(), shop.endpoint);
    await assertNoSecret();

    await submit(page, VERIFY, { ...answers, slug: "shop" });
    await assertSays(page, say("health-needs_reauth"));
    await assertSays(page, say("fault-credential_rejected"));
    await assertNoSecret();
    for (const address of ["/tools/shop?tab=connections", "/admin", "/audit"]) {
      await visit(page, address, language);
      await assertNoSecret();
    }

    // Its card leads back to the step that failed.
    await visit(page, "/tools/connect", language);
    await press(page.locator("main a[href$='connector=shop']"));
    await submit(page, VERIFY, { token: shop.token });
    await assertSays(page, say("tools-discovered", { count: 3 }));
    await assertNoSecret();

    // "All" leaves out what is suggested as blocked.
    await press(page.getByRole("link", { name: say("continue"), exact: true }));
    await intent(page, "all").click();
    assert.deepEqual((await ticked(page)).sort(), ["lookup", "refund"]);
  });

  test(`the wizard publishes and gives nothing unasked (${language})`, async (t) => {
    const shop = await startShop(t);
    const { url, admin } = await startBawwab(t);
    await connectServer(admin, { slug: "shop", ...shop });
    const manifest = { tools: { allow: ["shop.erase"] } };
    const drafting = await admin.post("/v1/agents", { name: "Drafting", manifest });
    const eager = await createAgent(admin, { grants: [] });
    const page = await openAsAdmin(t, { url, admin });
    const given = async () => {
      const { tools } = await admin.get(`/v1/agents/${eager.id}/effective-config`);
      return tools.map((/** @type {{name: string}} */ { name }) => name).sort();
    };

    // The review is a floor.
    await visit(page, "/tools/connect/tools?connector=shop", language);
    assert.deepEqual(await toolsIn(page, "[name=tool]:disabled"), ["erase"]);
    await intent(page, "all").click();
    await press(intent(page, "next"));
    assert.deepEqual(await toolsIn(page, "[role=switch]:checked:disabled"), ["refund"]);
    await assertSays(page, say("must-wait"));

    // Publishing is on offer only while nobody who is chosen has a draft.
    await fill(page, GRANT, { agent_ids: [eager.id] });
    await intent(page, "publish").waitFor();
    await fill(page, GRANT, { agent_ids: [drafting.id] });
    await page.locator("#summary").getByText("Drafting").waitFor();
    assert.equal(await intent(page, "publish").count(), 0);
    await page.locator(`[value=${drafting.id}]`).uncheck();
    await intent(page, "publish").waitFor();

    // A manifest of `*` would gain the tools from the grant alone, which takes consent.
    const warning = await page.locator("#summary .notice > p").innerText();
    await submitRefused(page, GRANT);
    assert.deepEqual(await given(), []);
    await fill(page, GRANT, { allow_immediate: true, new_agent: "Clerk" });
    await page.locator("#summary").getByText("Clerk").waitFor();
    await press(intent(page, "publish"));
    assert.deepEqual(await given(), ["shop.lookup", "shop.refund"]);
    const clerk = (await admin.list("/v1/agents")).find(({ name }) => name === "Clerk");
    assert.equal(clerk.published.version, 1);
    assert.equal(warning, say("summary-at-once", { agents: "Assistant" }));
  });
}

/** @type {(page: Page, value: string) => import("playwright-core").Locator} */
const intent = (page, value) => page.locator(`button[name=intent][value=${value}]`);

/** @type {(page: Page, tool: string) => import("playwright-core").Locator} */
const row = (page, tool) => page.locator(".item", { has: page.locator(`code:text-is("${tool}")`) });

/**
 * The names of the tools whose row has such a control.
 * @type {(page: Page, control: string) => Promise<string[]>}
 */
const toolsIn = (page, control) =>
  page
    .locator(".item", { has: page.locator(control) })
    .locator(".row > code")
    .allTextContents();

/** @type {(page: Page) => Promise<string[]>} */
const ticked = (page) => toolsIn(page, ":checked");

/** @type {(page: Page) => Promise<number>} */
const loadedAt = (page) => page.evaluate(() => performance.timeOrigin);
