ALTER TABLE approval_policies ADD COLUMN conditions TEXT NOT NULL DEFAULT '[]';
ALTER TABLE approval_policies ADD COLUMN confirm_by_requester BIGINT NOT NULL DEFAULT 0;
ALTER TABLE tools ADD COLUMN allow_credentials BIGINT NOT NULL DEFAULT 0;
ALTER TABLE tools ADD COLUMN mask_credentials BIGINT NOT NULL DEFAULT 0;

-- Nobody noted whether an agent had been told, and most had.
ALTER TABLE approvals ADD COLUMN was_told BIGINT NOT NULL DEFAULT 1;
ALTER TABLE approvals ADD COLUMN correction TEXT;
ALTER TABLE approvals ADD COLUMN over_budget_of TEXT;

CREATE TABLE standing_approvals (
    tenant_id TEXT NOT NULL REFERENCES tenants,
    id TEXT NOT NULL,
    status TEXT NOT NULL,
    tool TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    -- No foreign keys, since one that has ended outlives what it was for.
    agent_id TEXT,
    user_id TEXT,
    node_id TEXT,
    conditions TEXT NOT NULL,
    budget TEXT NOT NULL,
    givers TEXT NOT NULL,
    comment TEXT,
    destinations TEXT NOT NULL,
    calls BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    ended_at BIGINT,
    PRIMARY KEY (tenant_id, id)
);
CREATE INDEX standing_approvals_by_tool ON standing_approvals (tenant_id, status, tool);
CREATE INDEX standing_approvals_by_expiry ON standing_approvals (status, expires_at);

-- What each call has cost a budget, for as long as that counts.
CREATE TABLE budget_charges (
    tenant_id TEXT NOT NULL REFERENCES tenants,
    id TEXT NOT NULL,
    standing_id TEXT NOT NULL,
    approval_id TEXT NOT NULL,
    -- A keyed hash of the call's value of `per`.
    per TEXT,
    amount TEXT NOT NULL,
    -- When the call was started, if it has been.
    at BIGINT,
    PRIMARY KEY (tenant_id, id)
);
CREATE INDEX budget_charges_by_time ON budget_charges (tenant_id, standing_id, at);
CREATE INDEX budget_charges_by_approval ON budget_charges (tenant_id, approval_id);

-- The sums of those: one for each budget, and one for each of its values of `per`.
CREATE TABLE budget_totals (
    tenant_id TEXT NOT NULL REFERENCES tenants,
    id TEXT NOT NULL,
    standing_id TEXT NOT NULL,
    spent TEXT NOT NULL,
    PRIMARY KEY (tenant_id, id)
);
CREATE INDEX budget_totals_by_standing ON budget_totals (tenant_id, standing_id);
