// Schemas as JavaScript reads them: its regular expressions, and its clients' compilers.

import assert from "node:assert/strict";
import { test } from "node:test";
import { connectServer, createAgent } from "../support/admin.js";
import { startBawwab } from "../support/bawwab.js";
import { ask, bearer } from "../support/rest.js";
import { startShop } from "../support/shop.js";
import { connectTypeScript1, connectTypeScript2 } from "./support/clients.js";

/** @import { TestContext } from "node:test" */

const PATTERNS = String.raw`
  ^[\w-.]+$ ^[.-\w]+$ ^[\d-x]+$ ^[\w\-\_]+$ ^[a-]$ ^[-a]$ ^[+--]$ ^[a&&b]$ ^[~~]$ ^[[]$ ^[\]]$ ^[a^]$
  ^[^]$ ^[]$ ^[^\W]$ ^[\s\S]$ ^[\b]$ ^[[:alpha:]]$ ^[\^-a]$ ^a{$ ^a{,2}$ ^{a}$ ^a{1,2}$ ^a{2}$ ^]$
  ^\_$ ^a\:b$ ^\-$ ^\<$ ^\a$ ^\e$ ^\h$ ^\/$ ^\#$ ^\"$ ^\.$ ^\\$ ^\cJ$ ^\0$ ^\01$ ^[\1]$ ^\x41$ ^\xg$
  ^\u0041$ ^\u{41}$ ^\ud83d\ude00$ ^[\ud83d\ude00-\ud83d\ude4f]$ ^[^\ud800-\udfff]+$ ^[\u0020-\udfff]$
  ^.$ ^\s$ ^\S$ ^\w$ ^\d$ ^\v$ \ba\b \Ba ^a$ ^\p{L}$ ^\p{Script=Arabic}+$ ^.{0,4096}$
  ^(?<n>a)\k<n>$ ^(a)\1$ (?<=a+)b (?<!a)b ^(?!\.)[\w-.]+$ ^(?=.{1,3}$)a+$ ^(a+)+$
`.match(/\S+/g);
const TEXTS = [
  ...'aAbeh5é٣ع😀-_][&~,<^/#\\". \n\r\v\b\0\x01\u2028\u00a0\ufeff\u0085',
  ...["", "ab", "aa", "a-b.c", "a:b", "a{", "a{,2}", "{a}", "éa", "a]", "a\n", "xg", ".a"],
];

test("each pattern matches what it does in JavaScript", async (t) => {
  const patterns = [...(PATTERNS ?? [])];
  const toolFor = (/** @type {string} */ pattern) => ({
    inputSchema: {
      type: "object",
      properties: { fit: { items: { pattern } }, others: { items: { not: { pattern } } } },
    },
  });
  const { url, token } = await serving(t, patterns.map(toolFor));
  assert.ok(patterns.length > 60);
  for (const [number, pattern] of patterns.entries()) {
    const expression = compiled(pattern);
    const fit = TEXTS.filter((text) => expression.test(text));
    const others = TEXTS.filter((text) => !expression.test(text));
    const call = { tool: `shop.t${number}`, arguments: { fit, others } };
    const { status, body } = await ask(`${url}/v1/tool-calls`, bearer(token), call);
    assert.equal(status, 200, `${pattern}: ${body.detail}`);
  }
});

test("no tool's schema keeps a TypeScript client from listing the rest", async (t) => {
  const flawed = [
    { $ref: "#/$defs/gone" },
    { $ref: "https://schemas.invalid/order.json" },
    { pattern: String.raw`^[\w-.]+$` },
    { pattern: String.raw`^\_$` },
    { pattern: String.raw`^a\-$` },
    { pattern: "(?i)a" },
    { type: "text" },
    { nullable: true },
    { id: "order" },
    { minimum: 0, exclusiveMinimum: true },
  ];
  const withOutput = (/** @type {unknown} */ order) => ({
    inputSchema: { type: "object", properties: { anything: true, nothing: false } },
    outputSchema: { type: "object", properties: { order } },
  });
  const sound = [{ type: "string", pattern: String.raw`^[a\-]-\d+$` }, true];
  const { url, token } = await serving(t, [...sound, ...flawed].map(withOutput));
  for (const connect of [connectTypeScript1, connectTypeScript2]) {
    const agent = await connect(t, `${url}/mcp/shop`, token);
    const { tools } = await agent.list();
    assert.equal(tools.length, sound.length + flawed.length);
    const described = tools.filter((tool) => tool.outputSchema).map((tool) => tool.name);
    assert.deepEqual(described, ["t0", "t1"]);
    /** @type {import("./support/clients.js").Answer} */
    const { result } = await agent.call({ name: "t2", arguments: {} });
    assert.equal(result.content[0].text, "Did t2.");
  }
});

/** As validators do, with the flag `u`, unless the pattern is valid only without it. */
function compiled(/** @type {string} */ pattern) {
  try {
    return new RegExp(pattern, "u");
  } catch {
    return new RegExp(pattern);
  }
}

/** @type {(t: TestContext, tools: any[]) => Promise<{url: string, token: string}>} */
async function serving(t, tools) {
  const [shop, { url, admin }] = [await startShop(t), await startBawwab(t)];
  shop.tools = Object.fromEntries(tools.map((tool, number) => [`t${number}`, tool]));
  await connectServer(admin, { slug: "shop", ...shop, otherwise: "read" });
  return { url, token: (await createAgent(admin, { grants: ["*"] })).token };
}
