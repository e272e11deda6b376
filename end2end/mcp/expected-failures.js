// What the conformance suite asks of capabilities that Bawwab does not declare. Nothing else
// belongs here. An entry is a scenario, or `scenario:check` where its other checks apply.

/** @type {(reason: string, entries: string[]) => Record<string, string>} */
const because = (reason, entries) => Object.fromEntries(entries.map((entry) => [entry, reason]));

export const EXPECTED_FAILURES = {
  ...because("Bawwab declares no logging: a server's log is not an agent's to read.", [
    "logging-set-level",
    "tools-call-with-logging",
  ]),
  ...because("Bawwab declares no sampling: a server may not use an agent's model.", [
    "tools-call-sampling",
    "input-required-result-basic-sampling",
    "input-required-result-capability-check",
    "input-required-result-multiple-input-requests",
    "server-stateless:sep-2575-server-rejects-undeclared-capability",
    "server-stateless:sep-2575-missing-capability-http-400",
  ]),
  ...because("Bawwab declares no roots: a server may not ask about an agent's files.", [
    "input-required-result-basic-list-roots",
  ]),
  ...because("Bawwab declares no tool that only runs as a task: any client can wait for a call.", [
    "tasks-required-task-error:sep-2663-server-returns-missing-capability-when-required",
  ]),
};
