ALTER TABLE tenants ADD COLUMN arguments_in_email BIGINT NOT NULL DEFAULT 0;
ALTER TABLE webhooks ADD COLUMN roles TEXT NOT NULL DEFAULT '[]';
ALTER TABLE webhooks ADD COLUMN include_arguments BIGINT NOT NULL DEFAULT 0;
ALTER TABLE deliveries ADD COLUMN approval_ids TEXT NOT NULL DEFAULT '[]';

-- The held calls and scope questions whose deciders have yet to be found.
CREATE TABLE announcements (
    tenant_id TEXT NOT NULL REFERENCES tenants,
    id TEXT NOT NULL,
    at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id)
);

-- What each person's next email will tell of.
CREATE TABLE digests (
    tenant_id TEXT NOT NULL,
    id TEXT NOT NULL,
    items TEXT NOT NULL,
    due_at BIGINT,
    quiet_until BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id),
    FOREIGN KEY (tenant_id, id) REFERENCES users ON DELETE CASCADE
);
CREATE INDEX digests_by_time ON digests (due_at) WHERE due_at IS NOT NULL;

-- The emails that the mail server has not taken yet.
CREATE TABLE emails (
    tenant_id TEXT NOT NULL,
    id TEXT NOT NULL,
    user_id TEXT NOT NULL,
    content TEXT NOT NULL,
    attempts BIGINT NOT NULL,
    due_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id),
    FOREIGN KEY (tenant_id, user_id) REFERENCES users ON DELETE CASCADE
);
CREATE INDEX emails_by_time ON emails (due_at);

CREATE TABLE password_resets (
    tenant_id TEXT NOT NULL,
    id TEXT NOT NULL,
    hash TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id),
    FOREIGN KEY (tenant_id, id) REFERENCES users ON DELETE CASCADE
);
