// A shop behind a relay, and an agent that has its tools. Each call names an order of its own, by
// which the shop's notes, the record and the caller's memory are compared.

import { connectServer, createAgent } from "../../support/admin.js";
import { startRelay } from "../../support/relay.js";
import { startShop } from "../../support/shop.js";

export const TOOLS = {
  read: "lookup",
  write: "restock",
  held: "refund",
  blocked: "erase",
  covered: "pay",
  keyed: "ship",
};

/** @param {string} order */
export const receipt = (order) => `Did ${order}.`;

/**
 * @param {import("node:test").TestContext} t
 * @param {import("./server.js").Server} server
 * @param {(tool: string, order: string, args: any) => Promise<unknown>} work What keeps the shop busy.
 */
export async function openBusiness(t, server, work) {
  const shop = await startShop(t);
  // It waits for nobody, but does not claim to be read-only.
  shop.tools.restock = { inputSchema: shop.tools.lookup.inputSchema };
  shop.tools.ship = shop.tools.restock;
  shop.tools.pay = shop.tools.refund;
  shop.answer = async (tool, args) => {
    await work(tool, args.order, args);
    return { content: [{ type: "text", text: receipt(args.order) }] };
  };
  const relay = await startRelay(t, shop.endpoint);
  const { token } = shop;
  const policies = { refund: "approve", pay: "approve", erase: "block" };
  const connector = { slug: "shop", endpoint: relay.url, token, policies, otherwise: "read" };
  await connectServer(server.admin(), connector);
  const agent = await createAgent(server.admin(), { grants: ["shop.*"], hold_seconds: 1 });
  return { shop, relay, agent };
}
