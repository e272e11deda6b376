// How much a 500 MB push and clone raise Bawwab's peak resident memory. It reads Linux's /proc.

import assert from "node:assert/strict";
import { test } from "node:test";
import { startBawwab } from "../support/bawwab.js";
import { connectForge } from "../support/forge.js";
import { MB, memory } from "../support/memory.js";
import { newStore } from "../support/store.js";
import { printTable } from "./support/table.js";
import { atMost, judge } from "./support/targets.js";

const FILES = 50;
const FILE_MB = 10;
const MOST_RISE_MB = 30;

test(`pushing and cloning ${FILES * FILE_MB} MB`, async (t) => {
  const { url, admin, pid } = await startBawwab(t, [], {}, { store: await newStore(t, "SQLite") });
  const { git, remoteAt } = await connectForge(t, admin, { files: FILES, bytes: FILE_MB * MB });
  const remote = remoteAt(url);

  // From what it holds now, so that an earlier peak can only make the rise look larger.
  const before = await memory(pid, "VmRSS");
  await git(`-C work push ${remote} agent/x`);
  await git(`clone --bare ${remote} copy`);
  const rise = (await memory(pid, "VmHWM")) - before;

  assert.equal(await git("-C copy rev-parse agent/x"), await git("-C work rev-parse agent/x"));
  printTable(
    ["Resident memory", "MB", "Target", "Met"],
    [
      ["Before", before],
      ["Rise of its peak", rise, ...judge("Rise of peak MB", atMost(MOST_RISE_MB), rise)],
    ],
  );
});
