-- What keeps users in step with their organisation's provider.

ALTER TABLE users ADD COLUMN needs_sign_on BIGINT NOT NULL DEFAULT 0;
ALTER TABLE users ADD COLUMN was_refused BIGINT NOT NULL DEFAULT 0;
ALTER TABLE sign_ons ADD COLUMN domains TEXT NOT NULL DEFAULT '[]';

CREATE TABLE provider_sessions (
    tenant_id TEXT NOT NULL,
    id TEXT NOT NULL,
    client TEXT,
    refresh_token TEXT,
    confirmed_at BIGINT NOT NULL,
    busy_until BIGINT,
    due_at BIGINT,
    PRIMARY KEY (tenant_id, id),
    FOREIGN KEY (tenant_id, id) REFERENCES users ON DELETE CASCADE
);
CREATE INDEX provider_sessions_by_time ON provider_sessions (due_at) WHERE due_at IS NOT NULL;

CREATE TABLE scim_users (
    tenant_id TEXT NOT NULL,
    id TEXT NOT NULL,
    -- In lower case, since SCIM compares it so.
    user_name TEXT NOT NULL,
    external_id TEXT,
    profile TEXT NOT NULL,
    -- Set for a user whom the provider has deleted, and who must stay as a supervisor or a lead.
    is_deleted BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id),
    UNIQUE (tenant_id, user_name),
    FOREIGN KEY (tenant_id, id) REFERENCES users ON DELETE CASCADE
);
CREATE INDEX scim_users_by_external_id ON scim_users (tenant_id, external_id);

CREATE TABLE scim_groups (
    tenant_id TEXT NOT NULL REFERENCES tenants,
    id TEXT NOT NULL,
    display_name TEXT NOT NULL,
    lower_case_name TEXT NOT NULL,
    external_id TEXT,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id),
    UNIQUE (tenant_id, lower_case_name)
);

CREATE TABLE scim_members (
    tenant_id TEXT NOT NULL,
    id TEXT NOT NULL,
    group_id TEXT NOT NULL,
    user_id TEXT NOT NULL,
    PRIMARY KEY (tenant_id, id),
    FOREIGN KEY (tenant_id, group_id) REFERENCES scim_groups ON DELETE CASCADE,
    FOREIGN KEY (tenant_id, user_id) REFERENCES users ON DELETE CASCADE
);
CREATE INDEX scim_members_by_group ON scim_members (tenant_id, group_id);
CREATE INDEX scim_members_by_user ON scim_members (tenant_id, user_id);
