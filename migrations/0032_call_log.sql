-- Null for a call from before this column. Its run's token stands for it.
ALTER TABLE calls ADD COLUMN token_id TEXT;

ALTER TABLE tenants ADD COLUMN auditor_role TEXT;

-- Calls that have yet to join the log and the index. Each row lists those of one commit, and is
-- sealed, so that nobody without the key can have a call of their own logged.
CREATE TABLE unlogged_calls (
    tenant_id TEXT NOT NULL,
    id TEXT NOT NULL,
    calls TEXT NOT NULL,
    PRIMARY KEY (tenant_id, id)
);

-- The sealed state of a tenant's log, and that of its index.
CREATE TABLE record_heads (
    tenant_id TEXT NOT NULL,
    id TEXT NOT NULL,
    state TEXT NOT NULL,
    PRIMARY KEY (tenant_id, id)
);

-- Up to 256 sealed entries of the log, from the position `id`.
CREATE TABLE log_blocks (
    tenant_id TEXT NOT NULL,
    id BIGINT NOT NULL,
    entries TEXT NOT NULL,
    PRIMARY KEY (tenant_id, id)
);

-- The hash of each complete subtree of 256 leaves or more.
CREATE TABLE log_hashes (
    tenant_id TEXT NOT NULL,
    id BIGINT NOT NULL,
    hash TEXT NOT NULL,
    PRIMARY KEY (tenant_id, id)
);

-- The sealed pages of the index's segments.
CREATE TABLE index_pages (
    tenant_id TEXT NOT NULL,
    id BIGINT NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (tenant_id, id)
);

-- When a grant last decided a call to a tool, or a personal account last sent one. A purge leaves it.
CREATE TABLE last_uses (
    tenant_id TEXT NOT NULL,
    id TEXT NOT NULL,
    tool TEXT NOT NULL,
    at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id, tool)
);

-- The progress and the answer of a simulation, for an hour.
CREATE TABLE simulations (
    tenant_id TEXT NOT NULL,
    id TEXT NOT NULL,
    user_id TEXT NOT NULL,
    is_running BIGINT NOT NULL,
    state TEXT NOT NULL,
    updated_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id)
);

CREATE TABLE streams (
    tenant_id TEXT NOT NULL REFERENCES tenants,
    id TEXT NOT NULL,
    name TEXT,
    origin TEXT NOT NULL,
    format TEXT NOT NULL,
    auth_header TEXT,
    include_payloads BIGINT NOT NULL,
    enabled BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    version BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id)
);

CREATE TABLE stream_secrets (
    tenant_id TEXT NOT NULL,
    id TEXT NOT NULL,
    url TEXT NOT NULL,
    signing_key TEXT NOT NULL,
    auth_value TEXT,
    PRIMARY KEY (tenant_id, id),
    FOREIGN KEY (tenant_id, id) REFERENCES streams ON DELETE CASCADE
);

-- How far a stream's receiver has confirmed the log of calls and the audit log.
CREATE TABLE stream_cursors (
    tenant_id TEXT NOT NULL,
    id TEXT NOT NULL,
    next_position BIGINT NOT NULL,
    audit_sequence BIGINT NOT NULL,
    failures BIGINT NOT NULL,
    last_error TEXT,
    last_sent_at BIGINT,
    -- Until then no instance sends, since one is at it or the last try failed.
    due_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id),
    FOREIGN KEY (tenant_id, id) REFERENCES streams ON DELETE CASCADE
);
