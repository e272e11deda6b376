ALTER TABLE http_credentials ADD COLUMN auth_header TEXT;
ALTER TABLE http_credentials ADD COLUMN auth_prefix TEXT;

ALTER TABLE approvals ADD COLUMN elicitation_modes TEXT;

CREATE TABLE open_calls (
    tenant_id TEXT NOT NULL REFERENCES tenants,
    id TEXT NOT NULL,
    state TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id)
);

CREATE TABLE resource_subscriptions (
    tenant_id TEXT NOT NULL REFERENCES tenants,
    id TEXT NOT NULL,
    token_id TEXT NOT NULL,
    session TEXT NOT NULL,
    resource TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id)
);
CREATE INDEX resource_subscriptions_by_token ON resource_subscriptions (tenant_id, token_id);

ALTER TABLE remote_claims ADD COLUMN expires_at BIGINT;

ALTER TABLE checks ADD COLUMN basis TEXT NOT NULL DEFAULT 'inspection';
