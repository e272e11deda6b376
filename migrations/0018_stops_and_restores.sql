-- With neither an agent nor a connector, it stops the whole tenant.
CREATE TABLE stops (
    tenant_id TEXT NOT NULL REFERENCES tenants,
    id TEXT NOT NULL,
    agent_id TEXT,
    connector_id TEXT,
    reason TEXT NOT NULL,
    created_by TEXT,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id),
    FOREIGN KEY (tenant_id, agent_id) REFERENCES agents,
    FOREIGN KEY (tenant_id, connector_id) REFERENCES connectors
);

-- A restore that is yet to be audited or reviewed. Its id is the time at which it was made.
CREATE TABLE restores (
    tenant_id TEXT NOT NULL REFERENCES tenants,
    id BIGINT NOT NULL,
    backup_made_at BIGINT NOT NULL,
    -- Null if it needs no review.
    link_hash TEXT,
    audited BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id)
);

ALTER TABLE approvals ADD COLUMN paused_at BIGINT;
ALTER TABLE approvals ADD COLUMN may_have_run BIGINT NOT NULL DEFAULT 0;
