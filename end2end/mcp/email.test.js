// Email through aiosmtpd over TLS, and where its links lead.

import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { connectServer, createAgent, heldCall, inviteApprover } from "../support/admin.js";
import { connectAgent } from "../support/agent.js";
import { startBawwab } from "../support/bawwab.js";
import { openBrowser } from "../support/browser.js";
import { issueCertificate } from "../support/certificate.js";
import { acceptInvitation, assertSays, press, visit } from "../support/console.js";
import { submit } from "../support/forms.js";
import { until } from "../support/lifetime.js";
import { HOST, newPlace } from "../support/place.js";
import { startProcess } from "../support/process.js";
import { startShop } from "../support/shop.js";
import { wordsOf } from "../support/words.js";
import { PYTHON, script } from "./support/python.js";

const LAYLA = "layla@example.com";

test("an approver is invited, told of a held call and given a new password by email", async (t) => {
  const { folder, port } = await newPlace(t);
  const inbox = join(folder, "inbox.jsonl");
  await writeFile(inbox, "");
  const certificate = await issueCertificate(folder);
  const smtp = await startProcess(t, PYTHON, [...script("inbox.py"), `${port}`, folder], {});
  await smtp.printed("Bound to");
  /** @type {(path: string) => Promise<{subject: string, text: string, link: string}>} */
  const emailWithLinkTo = (path) =>
    until(`an email with a link to ${path}`, async () => {
      const lines = (await readFile(inbox, "utf8")).split("\n").slice(0, -1);
      const hers = lines.map((it) => JSON.parse(it)).filter(({ to }) => to[0] === LAYLA);
      const email = hers.slice(read).find(({ text }) => text.includes(url + path));
      if (email) read = hers.length;
      return email && { ...email, link: email.text.match(/http\S+/)[0] };
    });
  let read = 0;

  const flags = [
    "--ca-file",
    certificate,
    "--smtp-url",
    `smtps://bawwab:p%40ss%20word@${HOST}:${port}`,
  ];
  const [shop, { url, admin }] = [await startShop(t), await startBawwab(t, flags)];
  await connectServer(admin, { slug: "shop", ...shop });
  const { token } = await createAgent(admin, { grants: ["shop.*"], hold_seconds: 0 });
  const say = wordsOf("ar");

  await inviteApprover(admin, LAYLA);
  const page = await openBrowser(t, url);
  await acceptInvitation(page, (await emailWithLinkTo("/invit")).link);
  await visit(page, "/", "ar");

  await (await connectAgent(t, `${url}/mcp`, token)).call("shop__refund", { note: "Private" });
  const notice = await emailWithLinkTo("/approvals/");
  assert.ok(notice.text.includes(say("email-waiting-closing")), notice.text);
  assert.doesNotMatch(notice.subject + notice.text, /Private/);
  await page.goto(notice.link);
  await assertSays(page, "Private");
  assert.deepEqual((await heldCall(admin)).decisions, []);

  const forgetful = await openBrowser(t, url);
  await visit(forgetful, "/sign-in", "ar");
  await press(forgetful.getByRole("link", { name: say("lost-password-link") }));
  await submit(forgetful, "/lost-password", { email: LAYLA });
  await assertSays(forgetful, say("done-password-link"));
  await acceptInvitation(forgetful, (await emailWithLinkTo("/invit")).link);
});
