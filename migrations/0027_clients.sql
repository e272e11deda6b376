-- Bawwab as an OAuth authorization server.

ALTER TABLE tenants ADD COLUMN allowed_clients TEXT;

CREATE TABLE oauth_clients (
    tenant_id TEXT NOT NULL REFERENCES tenants,
    id TEXT NOT NULL UNIQUE,
    -- Of its secret, which a public client is never shown.
    hash TEXT NOT NULL,
    name TEXT NOT NULL,
    redirect_uris TEXT NOT NULL,
    confidential BIGINT NOT NULL,
    agent_id TEXT,
    created_at BIGINT NOT NULL,
    version BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id)
);

-- A client registers itself before anyone has signed in, so it has no tenant.
CREATE TABLE dynamic_clients (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    redirect_uris TEXT NOT NULL,
    secret_hash TEXT,
    was_used BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX dynamic_clients_unused ON dynamic_clients (id) WHERE was_used = 0;

-- Here and in the next table, the id is a hash.
CREATE TABLE authorization_codes (
    tenant_id TEXT NOT NULL,
    id TEXT NOT NULL,
    user_id TEXT NOT NULL,
    agent_id TEXT NOT NULL,
    project_id TEXT,
    client TEXT NOT NULL,
    redirect_uri TEXT NOT NULL,
    challenge TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id),
    FOREIGN KEY (tenant_id, user_id) REFERENCES users ON DELETE CASCADE
);

CREATE TABLE access_tokens (
    tenant_id TEXT NOT NULL,
    id TEXT NOT NULL,
    token_id TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id),
    FOREIGN KEY (tenant_id, token_id) REFERENCES tokens ON DELETE CASCADE
);
CREATE INDEX access_tokens_by_token ON access_tokens (tenant_id, token_id, expires_at);

-- Which of a signed-in client's refresh tokens is the current one.
CREATE TABLE refresh_counts (
    tenant_id TEXT NOT NULL,
    id TEXT NOT NULL,
    current BIGINT NOT NULL,
    rotated_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id),
    FOREIGN KEY (tenant_id, id) REFERENCES tokens ON DELETE CASCADE
);

CREATE TABLE used_assertions (
    tenant_id TEXT NOT NULL REFERENCES tenants,
    id TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id)
);
