// What must hold after the faults. Each claim compares Bawwab's record with what the shop ran and
// what the people were told, and gives the cases that break it.

import { TOOLS, receipt } from "./business.js";

/** @import { Call, Memory } from "./people.js" */

/**
 * @typedef {object} Evidence
 * @property {Memory} memory
 * @property {{tool: string, order: string, args: any, hadConsent: boolean}[]} ran The shop's own notes.
 * @property {any[]} steps
 * @property {any[]} calls
 * @property {any[]} approvals
 * @property {any[]} grants
 * @property {any[]} audit
 */

const NOT_SENT = ["UNAVAILABLE", "UPSTREAM_ERROR", "TOOL_BLOCKED"];
const ENDED = ["succeeded", "failed", "outcome_unknown", "rejected"];

/** @param {Evidence} evidence */
export function judge({ memory, ran, steps, calls, approvals, grants, audit }) {
  const runsOf = Map.groupBy(ran, ({ order }) => order);
  const approvalById = new Map(approvals.map((approval) => [approval.id, approval]));
  const approved = approvals.filter(({ decisions }) => decisions[0]?.decision === "approve");
  const approvedOf = Map.groupBy(approved, (approval) => approval.arguments.order);
  const listed = new Set(calls.map((call) => `${call.outcome} ${call.arguments?.order}`));
  const ended = new Set(steps.filter(({ type }) => type === "tool.result").map((it) => it.call_id));
  const grantIds = new Set(grants.map(({ id }) => id));
  const audited = new Set(audit.map(({ action, target }) => `${action} ${target}`));
  const recorded = new Set(
    steps.flatMap(({ type, approval_id, arguments: args, result }) =>
      [approval_id, args?.order, result?.content[0].text].map((about) => `${type} ${about}`),
    ),
  );

  /** @type {(call: Call) => boolean} */
  const hasSteps = ({ kind, order, outcome }) => {
    const [called, refused] = ["called", "refused"].map((it) =>
      recorded.has(`tool.${it} ${order}`),
    );
    if (kind === "held" && recorded.has(`approval.requested ${order}`) && outcome !== "RESULT") {
      return true;
    }
    if (outcome === "RESULT") return called && recorded.has(`tool.result ${receipt(order)}`);
    return NOT_SENT.includes(outcome) ? called || refused : called;
  };
  const answered = memory.calls.filter((it) => !["NO_ANSWER", "UNAVAILABLE"].includes(it.outcome));

  const breaches = {
    "no call ran twice": [...runsOf.values()].filter((runs) => runs.length > 1),
    "no call ran without its record": ran.filter(
      ({ order }) => !recorded.has(`tool.called ${order}`),
    ),
    "every call that ran is listed as done or unknown": ran.filter(
      ({ order }) => !listed.has(`succeeded ${order}`) && !listed.has(`unknown ${order}`),
    ),
    "every call to the shop that is listed as done ran": calls.filter(
      ({ tool, outcome, arguments: args }) =>
        tool.startsWith("shop.") && outcome === "succeeded" && !runsOf.has(args.order),
    ),
    "no call is left running": [
      ...calls.filter(({ outcome }) => outcome === "running"),
      ...steps.filter(({ type, call_id }) => type === "tool.called" && !ended.has(call_id)),
    ],
    "no held call ran without its approval": ran.filter(
      (it) => it.tool === TOOLS.held && !(it.hadConsent && approvedOf.has(it.order)),
    ),
    "no blocked call ran": ran.filter(({ tool }) => tool === TOOLS.blocked),
    "no call ran that was answered as not sent": memory.calls.filter(
      ({ kind, order, outcome }) =>
        kind !== "held" && NOT_SENT.includes(outcome) && runsOf.has(order),
    ),
    "every result is the shop's own, for that call": answered.filter(
      (it) => it.outcome === "RESULT" && !(runsOf.has(it.order) && it.text === receipt(it.order)),
    ),
    "every answered call has its steps": answered.filter((call) => !hasSteps(call)),
    "no acknowledged held call is lost": memory.calls.filter(
      ({ approvalId }) => approvalId && !approvalById.has(approvalId),
    ),
    "no acknowledged decision is lost": [...memory.decisions].filter(
      ([id, decision]) => approvalById.get(id)?.decisions[0]?.decision !== decision,
    ),
    "no acknowledged change is lost": [...memory.grants].filter(
      ([id, known]) => known !== "perhaps deleted" && grantIds.has(id) !== (known === "made"),
    ),
    "every change is audited, and only changes are": [...grantIds, ...memory.grants.keys()].filter(
      (id) =>
        !audited.has(`grant.create ${id}`) ||
        audited.has(`grant.delete ${id}`) === grantIds.has(id),
    ),
    "every decision has its step and its audit entry": approvals.filter(
      ({ id, decisions }) =>
        decisions.some((/** @type {any} */ it) => !it.standing_approval_id) &&
        !(recorded.has(`approval.decided ${id}`) && audited.has(`approval.decide ${id}`)),
    ),
    "every approved call has ended, and says truly how": approved.filter(
      ({ id, status, arguments: { order } }) =>
        !ENDED.includes(status) ||
        (status === "succeeded" && !runsOf.has(order)) ||
        (status === "failed" && runsOf.has(order) && !wasAskedAgain(order, id)),
    ),
  };

  /** @type {(order: string, id: string) => boolean} */
  function wasAskedAgain(order, id) {
    return (approvedOf.get(order) ?? []).some((later) => later.id > id);
  }
  return breaches;
}
