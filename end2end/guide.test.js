// The integrator's guide, as a reader would run it: in one shell, against the demo.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { startDemo } from "./support/bawwab.js";
import { PATIENCE_MS } from "./support/lifetime.js";
import { ROOT, codeBlocks } from "./support/markdown.js";
import { newPlace } from "./support/place.js";

const END_JOBS_ON_EXIT = "trap 'kill $(jobs -p) 2> /dev/null || true' EXIT";

/**
 * Each block of commands, with the block after it as what it prints. With none, it prints nothing.
 * @param {string} markdown
 */
function stepsOf(markdown) {
  return codeBlocks(markdown).flatMap(({ language, code }, index, blocks) => {
    const next = blocks[index + 1];
    const shown = next && next.language !== "sh" ? next.code : "";
    return language === "sh" ? [{ commands: code, shown }] : [];
  });
}

/**
 * Gives what each block printed. `env` is all that they inherit, so no proxy or `.curlrc` applies.
 * @param {string[]} blocks
 * @param {Record<string, string | undefined>} env
 * @param {string} cwd
 */
async function runInOneShell(blocks, env, cwd) {
  const script = `${END_JOBS_ON_EXIT}\n${blocks.join("printf '\\0'\n")}`;
  const options = { env: { ...env, HOME: cwd }, cwd, timeout: 3 * PATIENCE_MS };
  const { stdout } = await promisify(execFile)("bash", ["-euo", "pipefail", "-c", script], options);
  return stdout.split("\0");
}

test("the guide's commands print what it shows", async (t) => {
  const [blanks, ...steps] = stepsOf(
    await readFile(join(ROOT, "docs/guides/integrating.md"), "utf8"),
  );
  const { url, admin } = await startDemo(t);
  const { folder, port } = await newPlace(t);
  const filledIn = {
    BAWWAB: url,
    KEY: admin.headers.authorization.replace("Bearer ", ""),
    TENANT: admin.headers["x-tenant-id"],
    PORT: String(port),
  };
  assert.deepEqual(blanks.commands.match(/\w+(?==)/g), Object.keys(filledIn));

  const blocks = steps.map(({ commands }) => commands);
  const env = { PATH: process.env.PATH, ...filledIn };
  const printed = await runInOneShell(blocks, env, folder);

  assert.deepEqual(
    printed.map((output) => output.replace(/(?<=\b[a-z]{3}_)[0-9a-f]{32}\b/g, "…")),
    steps.map(({ shown }) => shown),
  );
});
