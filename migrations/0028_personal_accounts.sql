CREATE TABLE personal_accounts (
    tenant_id TEXT NOT NULL,
    id TEXT NOT NULL,
    user_id TEXT NOT NULL,
    connector_id TEXT NOT NULL,
    destination TEXT NOT NULL,
    status TEXT NOT NULL,
    credential TEXT NOT NULL,
    client TEXT,
    client_secret TEXT,
    refresh_token TEXT,
    issued_at BIGINT NOT NULL,
    refresh_at BIGINT,
    busy_until BIGINT,
    missing_scopes TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id),
    UNIQUE (tenant_id, user_id, connector_id),
    FOREIGN KEY (tenant_id, user_id) REFERENCES users,
    FOREIGN KEY (tenant_id, connector_id) REFERENCES connectors
);
CREATE INDEX personal_accounts_by_connector ON personal_accounts (tenant_id, connector_id);

ALTER TABLE oauth_attempts ADD COLUMN is_personal BIGINT NOT NULL DEFAULT 0;
ALTER TABLE oauth_sessions ADD COLUMN missing_scopes TEXT NOT NULL DEFAULT '[]';

-- Tokens that are yet to be revoked at their providers.
CREATE TABLE revocations (
    tenant_id TEXT NOT NULL REFERENCES tenants,
    id TEXT NOT NULL,
    client TEXT NOT NULL,
    client_secret TEXT,
    refresh_token TEXT,
    access_token TEXT,
    attempts BIGINT NOT NULL,
    due_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id)
);
CREATE INDEX revocations_by_time ON revocations (due_at);
