// Child processes: commands that end, and servers that live as long as one test.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { promisify } from "node:util";
import { defer, until } from "./lifetime.js";

const QUOTED_CHARACTERS = 1000;

export const run = promisify(execFile);

/**
 * @param {import("node:test").TestContext} t
 * @param {string} command
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} env
 * @param {{cwd?: string, uid?: number, gid?: number}} options
 */
export async function startProcess(t, command, args, env, options = {}) {
  const child = spawn(command, args, { ...options, env, stdio: ["ignore", "pipe", "pipe"] });
  await once(child, "spawn");
  let [output, lastErrors] = ["", ""];
  child.stdout.setEncoding("utf8").on("data", (text) => (output += text));
  child.stderr.setEncoding("utf8").on("data", (text) => {
    process.stderr.write(text);
    lastErrors = (lastErrors + text).slice(-QUOTED_CHARACTERS);
  });

  const ending = () => child.exitCode ?? child.signalCode;
  const assertRunning = () => {
    if (ending() !== null) throw new Error(`${command} ended early (${ending()}): ${lastErrors}`);
  };

  let wasStopped = false;
  /**
   * Gives its exit code, or the signal that ended it.
   * @param {NodeJS.Signals} signal
   */
  const stop = async (signal) => {
    wasStopped = true;
    assertRunning();
    child.kill(signal);
    try {
      await until(`${command} to stop on ${signal}`, () => ending() !== null);
      return ending();
    } finally {
      child.kill("SIGKILL");
    }
  };
  defer(t, () => wasStopped || stop("SIGTERM"));

  return {
    pid: child.pid,
    stop,
    /**
     * The word that follows `label` in the process's output.
     * @param {string} label
     */
    printed: (label) =>
      until(`${command} to print "${label}"`, () => {
        assertRunning();
        return output.split(label)[1]?.match(/^\s*(\S+)\s/)?.[1];
      }),
  };
}
