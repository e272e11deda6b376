// What one of Bawwab's commands takes, however long that is.

import { memory } from "../../support/memory.js";
import { run } from "../../support/process.js";
import { flagsOf } from "../../support/store.js";
import { timed } from "./timing.js";

const LOOK_EVERY_MS = 50;

/**
 * @param {import("../../support/store.js").Store} store
 * @param {string[]} args
 */
export async function measureCommand(store, args) {
  const env = { BAWWAB_LOG_LEVEL: "warn" };
  const running = run(`${process.env.BAWWAB_BIN}`, [...args, ...flagsOf(store)], { env });
  let peakMb = 0;
  // A process that has ended has no peak to read.
  const look = async () => {
    peakMb = (await memory(running.child.pid, "VmHWM").catch(() => 0)) || peakMb;
  };
  const looking = setInterval(() => void look(), LOOK_EVERY_MS);
  const ms = await timed(() => running).finally(() => clearInterval(looking));
  return { seconds: ms / 1000, peakMb, printed: (await running).stdout };
}
