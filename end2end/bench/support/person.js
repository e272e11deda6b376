// A signed-in person who calls the echo server through accounts of their own.

import { connectServer, createAgentForPeople } from "../../support/admin.js";
import { acceptWithoutBrowser } from "../../support/console.js";
import { demand } from "../../support/rest.js";

/** @import { Admin } from "../../support/admin.js" */
/** @import { Target } from "./load.js" */

export const EMAIL = "layla@example.com";

/**
 * Connects the echo server once for each slug. Gives the first one's tool `read`, as the person's
 * agent finds it.
 * @param {{url: string, admin: Admin, pid?: number}} bawwab
 * @param {Target} echo
 * @param {string[]} slugs
 * @returns {Promise<Target>}
 */
export async function connectPerson({ url, admin, pid }, echo, slugs) {
  const agent_id = await createAgentForPeople(admin, `${slugs[0]}.*`);
  // Nobody approves a held call here, so its answer need not wait.
  await admin.patch(`/v1/agents/${agent_id}`, { hold_seconds: 0 });
  const { invite_url } = await admin.post("/v1/users", { email: EMAIL, roles: [] });
  const headers = { cookie: await acceptWithoutBrowser(url, invite_url) };
  for (const slug of slugs) {
    await connectServer(admin, { ...echo, slug, otherwise: "read", account: "personal" });
    const account = { credentials: { token: echo.token } };
    await demand(`${url}/v1/me/accounts/${slug}`, headers, account, { method: "PUT" });
  }
  const { token } = (await demand(`${url}/v1/me/tokens`, headers, { agent_id })).body;
  return { ...echo, endpoint: `${url}/mcp`, token, tool: `${slugs[0]}__read`, pid };
}
