// A Bawwab that may be ended and started again on the same data.

import { foundTenant, runBawwab, serve } from "../../support/bawwab.js";
import { newFolder } from "../../support/folder.js";
import { run } from "../../support/process.js";

/** @typedef {Awaited<ReturnType<typeof startServer>>} Server */

// With this signal ignored, a write past the file size limit fails as it would on a full disk.
const SHELL = ["sh", "-c", 'trap "" XFSZ; exec "$@"', "sh"];
/** It reads the whole record, which a long run makes large. */
const LONGEST_VERIFY_MS = 600_000;

/**
 * @param {import("node:test").TestContext} t
 * @param {string} [database]
 */
export async function startServer(t, database) {
  const store = { data: await newFolder(t), database };
  const { adminAt } = await foundTenant(store);
  const launch = () => serve(t, ["--log-level", "off"], {}, { store, launcher: SHELL });
  let running = await launch();
  let isUp = true;

  /** @param {string} bytes */
  const limitFiles = (bytes) => run("prlimit", [`--pid=${running.pid}`, `--fsize=${bytes}:`]);

  return {
    /** There is none while it is down, since its port may then be anybody's. */
    url: () => (isUp ? running.url : undefined),
    admin: () => adminAt(running.url),
    /** @param {NodeJS.Signals} signal */
    stop(signal) {
      isUp = false;
      return running.stop(signal);
    },
    async start() {
      running = await launch();
      isUp = true;
    },
    /** Gives the way to make room again. */
    async fillDisk() {
      await limitFiles("0");
      return async () => void (isUp && (await limitFiles("unlimited")));
    },
    /** @param {string[]} flags */
    verifyRecord: (flags) => runBawwab(store, ["audit", "verify", ...flags], LONGEST_VERIFY_MS),
  };
}
