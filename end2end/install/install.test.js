// Both ways to install, from a clone of HEAD that is gone before either binary runs.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdir, rm } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { newFolder } from "../support/folder.js";
import { defer } from "../support/lifetime.js";
import { assertRunsTheDemo } from "./demo.js";

const CHECKOUT = join(import.meta.dirname, "../..");
const CARGO_HOME = process.env.CARGO_HOME ?? join(homedir(), ".cargo");

test("each way to install gives one binary that needs no checkout", async (t) => {
  const [clone, installed, unpacked] = [await newFolder(t), await newFolder(t), await newFolder(t)];
  // One folder for all the builds, so that they share what they can.
  const target = resolve(CHECKOUT, process.env.CARGO_TARGET_DIR || join(clone, "target"));
  const env = { ...process.env, CARGO_TARGET_DIR: target };
  /** @type {(cwd: string, command: string, ...args: string[]) => unknown} */
  const run = (cwd, command, ...args) =>
    execFileSync(command, args, { cwd, env, stdio: "inherit" });

  defer(t, () => removeCargoCopies(clone));
  run(clone, "git", "clone", "--quiet", CHECKOUT, ".");
  // `cargo install` needs a branch, which a checkout need not be on.
  run(clone, "git", "switch", "--quiet", "--force-create", "install");
  // Cargo takes a git source never to change, and would reuse another commit's crates.
  run(clone, "cargo", "clean", "--release", "--workspace");
  await rm(join(target, "frontend"), { recursive: true, force: true });
  const source = ["--git", pathToFileURL(clone).href];
  run(installed, "cargo", "install", "--locked", ...source, "--root", ".", "bawwab");
  assert.deepEqual(await readdir(join(installed, "bin")), ["bawwab"]);

  run(clone, "make", "dist");
  const [archive, checksum] = (await readdir(join(clone, "dist"))).sort();
  run(join(clone, "dist"), "sha256sum", "--check", checksum);
  run(unpacked, "tar", "--extract", "--strip-components=1", "--file", join(clone, "dist", archive));
  const licences = ["LICENSE", "LICENSE-fonts", "LICENSE-third-party"];
  const contents = [
    "CHANGELOG.md",
    ...licences,
    "README.md",
    "bawwab",
    "deploy",
    "docs",
    "examples",
  ];
  assert.deepEqual((await readdir(unpacked)).sort(), contents);

  await rm(clone, { recursive: true });
  await removeCargoCopies(clone);
  await t.test("cargo install", (t) => assertRunsTheDemo(t, join(installed, "bin/bawwab")));
  await t.test("make dist", (t) => assertRunsTheDemo(t, join(unpacked, "bawwab")));
});

/**
 * Cargo builds from copies of its own, which it names after the clone.
 * @param {string} clone
 */
async function removeCargoCopies(clone) {
  const prefix = `${basename(clone)}-`.toLowerCase();
  for (const folder of ["git/db", "git/checkouts"].map((it) => join(CARGO_HOME, it))) {
    for (const name of await readdir(folder).catch(() => [])) {
      if (name.toLowerCase().startsWith(prefix)) await rm(join(folder, name), { recursive: true });
    }
  }
}
