-- Null if the operator made the invitation.
ALTER TABLE logins ADD COLUMN invited_by TEXT;

UPDATE logins SET invited_by = (
    SELECT substr(actor, 22, 36) FROM audit_log AS entry
    WHERE entry.tenant_id = logins.tenant_id AND entry.target = logins.id
        AND entry.action = 'user.invite' AND entry.at = logins.invited_at
        AND entry.actor LIKE '{"kind":"user"%'
) WHERE invitation_hash IS NOT NULL;

UPDATE logins SET invitation_hash = NULL WHERE invited_by IS NOT NULL AND NOT EXISTS (
    SELECT 1 FROM users
    WHERE users.tenant_id = logins.tenant_id AND users.id = logins.invited_by
        AND users.status = 'active' AND users.roles LIKE '%"admin"%'
);
