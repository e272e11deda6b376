-- Agents for people, and the person for whom each call is made.
ALTER TABLE agents ADD COLUMN people TEXT;
ALTER TABLE grants ADD COLUMN role TEXT;
ALTER TABLE approval_policies ADD COLUMN role TEXT;
ALTER TABLE stops ADD COLUMN user_id TEXT;
ALTER TABLE runs ADD COLUMN user_id TEXT;
ALTER TABLE calls ADD COLUMN user_id TEXT;
ALTER TABLE calls ADD COLUMN account_id TEXT;
ALTER TABLE approvals ADD COLUMN user_id TEXT;
ALTER TABLE approvals ADD COLUMN account_id TEXT;
CREATE INDEX runs_by_user ON runs (tenant_id, user_id, id) WHERE user_id IS NOT NULL;
CREATE INDEX approvals_by_user ON approvals (tenant_id, user_id, id) WHERE user_id IS NOT NULL;

ALTER TABLE tokens ADD COLUMN name TEXT;
ALTER TABLE tokens ADD COLUMN prefix TEXT;
ALTER TABLE tokens ADD COLUMN last_used_at BIGINT;
ALTER TABLE tokens ADD COLUMN user_id TEXT;
-- Set if the row stands for an MCP client's sign-in. Its hash is then that of the secret that all
-- of the client's refresh tokens begin with.
ALTER TABLE tokens ADD COLUMN client TEXT;
CREATE INDEX tokens_by_user ON tokens (tenant_id, user_id, id) WHERE user_id IS NOT NULL;
ALTER TABLE api_keys ADD COLUMN prefix TEXT;
ALTER TABLE api_keys ADD COLUMN last_used_at BIGINT;
ALTER TABLE api_keys ADD COLUMN expires_at BIGINT;
