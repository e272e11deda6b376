// Four weeks of a shop's calls. Each follows from its number, so every answer can be worked out.

/**
 * @typedef {object} Call
 * @property {number} n From 0, oldest first.
 * @property {number} at In milliseconds.
 * @property {string} agent
 * @property {string} tool
 * @property {"succeeded" | "failed" | "refused"} outcome
 * @property {number} customer
 * @property {boolean} isRare
 *
 * @typedef {ReturnType<typeof historyOf>} History
 */

export const DAY = 86_400_000;
export const CALLS_PER_RUN = 20;
export const RARE_VALUE = "SA0380000000608010167519";
/** Their numbers have five digits, as no other value has. */
export const [FIRST_CUSTOMER, CUSTOMERS] = [10_000, 5000];

/** How often each is drawn. */
const AGENT_SHARES = { support: 10, billing: 5, sales: 3, reports: 1, intern: 1 };
const TOOL_SHARES = { get_order: 9, get_customer: 5, send_email: 3, refund: 2, close_account: 1 };
export const [AGENTS, TOOLS] = [AGENT_SHARES, TOOL_SHARES].map(Object.keys);
const [AGENT_LOTS, TOOL_LOTS] = [AGENT_SHARES, TOOL_SHARES].map((shares) =>
  Object.entries(shares).flatMap(([name, share]) => Array(share).fill(name)),
);
const ONE_FAILURE_IN = 40;

const GIVEN_NAMES = "ليلى محمد فاطمة خالد نورة يوسف مريم عمر سارة إبراهيم هند".split(" ");
const FAMILY_NAMES = "الحداد القحطاني العتيبي النجار الشمري الخطيب المصري".split(" ");
const MAILBOXES = "layla mohammed fatima khalid noura yousef maryam omar sara".split(" ");
const CITIES = "Riyadh Jeddah Dammam Dubai Cairo Amman".split(" ");
const STATUSES = "delivered shipped packed returned".split(" ");

/** @type {(list: string[], n: number) => string} */
const pick = (list, n) => list[n % list.length];

/** @param {number} customer */
export const nameOf = (customer) =>
  `${pick(GIVEN_NAMES, customer)} ${pick(FAMILY_NAMES, customer)}`;
/** @param {number} customer */
export const emailOf = (customer) => `${pick(MAILBOXES, customer)}${customer}@example.com`;

/** @type {(agent: string, tool: string) => boolean} */
export const mayCall = (agent, tool) =>
  !["reports", "intern"].includes(agent) || tool.startsWith("get_");

/**
 * @param {number} size
 * @param {number} end In milliseconds.
 */
export function historyOf(size, end) {
  const start = end - 28 * DAY;
  const rare = Math.floor(size / 50);

  /** @type {(n: number) => Call} */
  const callAt = (n) => {
    const agent = pick(AGENT_LOTS, draw(Math.floor(n / CALLS_PER_RUN), 1));
    const tool = pick(TOOL_LOTS, draw(n, 2));
    const ifSent = draw(n, 3) % ONE_FAILURE_IN ? "succeeded" : "failed";
    return {
      n,
      at: start + Math.floor((n / size) * (end - start)),
      agent,
      tool,
      outcome: mayCall(agent, tool) ? ifSent : "refused",
      customer: FIRST_CUSTOMER + (draw(n, 4) % CUSTOMERS),
      isRare: n === rare,
    };
  };

  /**
   * Newest first.
   * @param {(call: Call) => boolean} fits
   */
  function* matching(fits) {
    for (let n = size - 1; n >= 0; n--) {
      const call = callAt(n);
      if (fits(call)) yield call;
    }
  }

  return { size, end, callAt, matching };
}

/** @param {Call} call */
export function argumentsOf({ n, tool, customer, isRare }) {
  return {
    customer_id: customer,
    ...(tool !== "get_customer" && { order_id: `ORD-${1_000_000 + (draw(n, 5) % 2_000_000)}` }),
    ...(tool === "refund" && { amount: (draw(n, 6) % 99_900) / 100 }),
    ...(isRare && { note: `Pay to ${RARE_VALUE}` }),
  };
}

/** @param {Call} call One that was sent. */
export function resultOf({ n, outcome, customer }) {
  if (outcome === "failed") {
    return { content: [{ type: "text", text: "The shop is busy. Try again." }], isError: true };
  }
  const who = `${nameOf(customer)} <${emailOf(customer)}>, ${pick(CITIES, customer)}`;
  const text = `${who}: ${pick(STATUSES, draw(n, 7))}, ${(draw(n, 8) % 99_900) / 100} SAR`;
  return { content: [{ type: "text", text }] };
}

/**
 * An id that sorts by time, as Bawwab's do. The next one is left for the step of a call's result.
 * @param {string} prefix
 * @param {Call} call
 */
export function idOf(prefix, { n, at }) {
  return `${prefix}_${at.toString(16).padStart(12, "0")}${(2 * n).toString(16).padStart(20, "0")}`;
}

/**
 * A number that looks random, and is the same each time. It ends as MurmurHash3 does.
 * @param {number} n
 * @param {number} purpose
 */
function draw(n, purpose) {
  let bits = n ^ Math.imul(purpose, 0x9e3779b9);
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) >>> 0;
}
