import assert from "node:assert/strict";
import { test } from "node:test";
import { startBawwab } from "../support/bawwab.js";
import { run } from "../support/process.js";
import { PYTHON, script } from "./support/python.js";

test("scim2-tester finds no error and no deviation", async (t) => {
  const { url, admin } = await startBawwab(t);
  const { key } = await admin.post("/v1/api-keys", { name: "Provisioning", roles: ["scim"] });
  const args = [...script("scim.py"), `${url}/scim/v2`];
  const { stdout } = await run(PYTHON, args, { env: { TOKEN: key } });

  /** @type {{status: string}[]} */
  const results = JSON.parse(stdout);
  const { SUCCESS = [], SKIPPED = [], ...others } = Object.groupBy(results, (it) => it.status);
  t.diagnostic(`${SUCCESS.length} checks passed. Skipped: ${JSON.stringify(SKIPPED)}`);
  assert.deepEqual(others, {});
  assert.ok(SUCCESS.length > 50);
});
