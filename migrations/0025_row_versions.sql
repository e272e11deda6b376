-- Rises with each change of its row, so that a request can ask that nobody has changed it since.
ALTER TABLE users ADD COLUMN version BIGINT NOT NULL DEFAULT 1;
ALTER TABLE api_keys ADD COLUMN version BIGINT NOT NULL DEFAULT 1;
ALTER TABLE org_nodes ADD COLUMN version BIGINT NOT NULL DEFAULT 1;
ALTER TABLE agents ADD COLUMN version BIGINT NOT NULL DEFAULT 1;
ALTER TABLE projects ADD COLUMN version BIGINT NOT NULL DEFAULT 1;
ALTER TABLE engagements ADD COLUMN version BIGINT NOT NULL DEFAULT 1;
ALTER TABLE connectors ADD COLUMN version BIGINT NOT NULL DEFAULT 1;
ALTER TABLE connections ADD COLUMN version BIGINT NOT NULL DEFAULT 1;
ALTER TABLE grants ADD COLUMN version BIGINT NOT NULL DEFAULT 1;
ALTER TABLE approval_policies ADD COLUMN version BIGINT NOT NULL DEFAULT 1;
ALTER TABLE webhooks ADD COLUMN version BIGINT NOT NULL DEFAULT 1;
ALTER TABLE http_credentials ADD COLUMN version BIGINT NOT NULL DEFAULT 1;
ALTER TABLE workflows ADD COLUMN version BIGINT NOT NULL DEFAULT 1;
ALTER TABLE triggers ADD COLUMN version BIGINT NOT NULL DEFAULT 1;
ALTER TABLE sign_ons ADD COLUMN version BIGINT NOT NULL DEFAULT 1;
ALTER TABLE tenants ADD COLUMN settings_version BIGINT NOT NULL DEFAULT 1;

-- What a form of the console was answered with, kept for a minute for the page that shows it.
CREATE TABLE form_results (
    tenant_id TEXT NOT NULL,
    id TEXT NOT NULL,
    result TEXT NOT NULL,
    was_shown BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id)
);
