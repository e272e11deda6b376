// The people who use an agent for people.

import { acceptWithoutBrowser } from "../../support/console.js";

/**
 * Gives the headers of their session in the console.
 * @param {import("./server.js").Server} server
 * @param {string} name
 */
export async function addMember(server, name) {
  const user = { email: `${name}@example.com`, roles: [] };
  const { invite_url } = await server.admin().post("/v1/users", user);
  return { cookie: await acceptWithoutBrowser(String(server.url()), invite_url) };
}
