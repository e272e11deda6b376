// Where a server listens and keeps its files.

import { randomInt } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { newFolder } from "./folder.js";
import { defer, until } from "./lifetime.js";

export const HOST = "127.0.0.1";

// The system never hands these out, so nothing takes one before its server has started.
const UNASSIGNED_PORTS = /** @type {const} */ ([12_000, 20_000]);

// ContextForge makes its tables first, which on a busy machine outlasts the tests' patience.
const LONGEST_START_MS = 180_000;

/**
 * Has it listen on a free port, and gives that.
 * @param {import("node:net").Server} server
 */
export async function bind(server) {
  await once(server.listen(0, HOST), "listening");
  return /** @type {import("node:net").AddressInfo} */ (server.address()).port;
}

/**
 * A temporary folder and a free port, for a server whose address must be known before it starts.
 * @param {import("node:test").TestContext} t
 */
export async function newPlace(t) {
  const folder = await newFolder(t);
  const port = await until("a free port", () => reserve(t, randomInt(...UNASSIGNED_PORTS)));
  return { folder, port, origin: `http://${HOST}:${port}` };
}

/**
 * Gives the port if it is free. Its UDP twin is held to the test's end, which keeps other tests off.
 * @param {import("node:test").TestContext} t
 * @param {number} port
 */
async function reserve(t, port) {
  const [twin, trial] = [createSocket("udp4"), createServer()];
  defer(t, () => twin.close());
  try {
    await once(twin.bind(port, HOST), "listening");
    await once(trial.listen(port, HOST), "listening");
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code === "EADDRINUSE") return undefined;
    throw error;
  }
  await once(trial.close(), "close");
  return port;
}

/**
 * @param {{pid: number | undefined}} server
 * @param {number} port
 */
export async function untilListening({ pid }, port) {
  const isOpen = async () => {
    // Signal 0 does nothing, but throws if the server has ended.
    process.kill(Number(pid), 0);
    const socket = connect(port, HOST);
    return once(socket, "connect")
      .then(Boolean, () => false)
      .finally(() => socket.destroy());
  };
  await until(`a server on port ${port}`, isOpen, LONGEST_START_MS);
}
