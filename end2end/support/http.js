// An HTTP server on loopback, which lives as long as one test.

import { createServer } from "node:http";
import { defer } from "./lifetime.js";
import { HOST, bind } from "./place.js";

/** @import { IncomingMessage, ServerResponse } from "node:http" */

/**
 * Gives its origin.
 * @param {import("node:test").TestContext} t
 * @param {(incoming: IncomingMessage, outgoing: ServerResponse) => Promise<unknown>} answer
 */
export async function listen(t, answer) {
  // A busy test holds up this thread, and an idle timer would then close a connection whose request
  // has already arrived.
  const server = createServer({ keepAliveTimeout: 0 }, (incoming, outgoing) => {
    answer(incoming, outgoing).catch((error) => outgoing.destroy(error));
  });
  const port = await bind(server);
  defer(t, () => server.close().closeAllConnections());
  return `http://${HOST}:${port}`;
}
