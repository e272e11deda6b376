-- One row for each call. It also stands for the call's own steps: the one of `step_kind`, and the
-- result. Every call writes it twice, so its keys are as short as they can be: ids are unique
-- across tenants.
CREATE TABLE calls (
    tenant_id TEXT NOT NULL,
    id TEXT PRIMARY KEY,
    run_id TEXT NOT NULL,
    agent_id TEXT NOT NULL,
    project_id TEXT,
    tool TEXT NOT NULL,
    fingerprint TEXT,
    grant_id TEXT,
    config_version BIGINT,
    connection_id TEXT,
    approval_id TEXT,
    traceparent TEXT,
    started_at BIGINT NOT NULL,
    -- Null for a held call that has not been sent.
    step_kind TEXT,
    step_at BIGINT,
    outcome TEXT NOT NULL,
    code TEXT,
    rule TEXT,
    ended_at BIGINT,
    duration_ms BIGINT,
    -- Set while an instance is running the call.
    leased_until BIGINT,
    -- Set if the result's step had an id before calls had rows.
    result_step_id TEXT,
    request TEXT,
    response TEXT
);
CREATE INDEX calls_by_step ON calls (run_id, step_at);
CREATE INDEX calls_by_end ON calls (run_id, ended_at) WHERE ended_at IS NOT NULL;
CREATE INDEX calls_running ON calls (leased_until) WHERE leased_until IS NOT NULL;
CREATE INDEX calls_of_unknown_outcome ON calls (tenant_id, ended_at) WHERE outcome = 'unknown';

-- Sealing needs the key, so Bawwab empties this table into the other two when it starts.
DROP INDEX steps_of_unknown_outcome;
ALTER TABLE steps RENAME TO unsealed_steps;

-- The steps that are not a call's own, such as people's decisions.
CREATE TABLE steps (
    tenant_id TEXT NOT NULL,
    id TEXT NOT NULL,
    run_id TEXT NOT NULL,
    call_id TEXT,
    kind TEXT NOT NULL,
    at BIGINT NOT NULL,
    tool TEXT NOT NULL,
    code TEXT,
    rule TEXT,
    approval_id TEXT,
    connection_id TEXT,
    duration_ms BIGINT,
    is_error BIGINT NOT NULL,
    traceparent TEXT,
    content TEXT,
    CONSTRAINT steps_of_run PRIMARY KEY (tenant_id, run_id, at, id)
);
CREATE INDEX steps_of_unknown_outcome ON steps (tenant_id, at, id)
    WHERE code IN ('OUTCOME_UNKNOWN', 'UPSTREAM_TIMEOUT') AND kind = 'tool.result';

-- Null until Bawwab has sealed the approval's arguments, result, reason and detail.
ALTER TABLE approvals ADD COLUMN call_id TEXT;

-- Sealed. With a secret key, it gives the keys of the record.
ALTER TABLE installation ADD COLUMN record_secret TEXT;
-- Set until the record is sealed and the database's files keep nothing of it in the clear.
ALTER TABLE installation ADD COLUMN has_unsealed_record BIGINT NOT NULL DEFAULT 0;
UPDATE installation SET has_unsealed_record = 1;
