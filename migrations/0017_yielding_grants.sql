-- An allow that Bawwab wrote for an admin yields to denies. Its origin is told by the audit entry
-- that was written in the same instant.
ALTER TABLE grants ADD COLUMN yields_to_denies BIGINT NOT NULL DEFAULT 0;

-- Those of the wizard, unless it was asked to override.
UPDATE grants SET yields_to_denies = 1 WHERE effect = 'allow' AND EXISTS (
    SELECT 1 FROM audit_log AS entry
    WHERE entry.tenant_id = grants.tenant_id AND entry.at = grants.created_at
        AND entry.action = 'integration.attach' AND entry.after LIKE '%"override_denies":false%'
);

CREATE TABLE written_by_uses AS
SELECT tenant_id, id FROM grants WHERE EXISTS (
    SELECT 1 FROM audit_log AS entry
    WHERE entry.tenant_id = grants.tenant_id AND entry.at = grants.created_at
        AND entry.action = 'agent.manifest.update' AND entry.target = grants.agent_id
) AND NOT EXISTS (
    SELECT 1 FROM audit_log AS entry
    WHERE entry.tenant_id = grants.tenant_id AND entry.at = grants.created_at
        AND entry.action = 'integration.attach'
);

CREATE TABLE inherited_denies AS
SELECT agents.tenant_id, agents.id AS agent_id, deny.tool_pattern, deny.created_at
FROM agents
LEFT JOIN org_nodes AS own ON own.tenant_id = agents.tenant_id AND own.id = agents.node_id
LEFT JOIN org_nodes AS parent ON parent.tenant_id = own.tenant_id AND parent.id = own.parent_id
JOIN grants AS deny ON deny.tenant_id = agents.tenant_id AND deny.agent_id IS NULL
    AND deny.effect = 'deny' AND deny.source IS NULL
    AND (deny.node_id IS NULL OR deny.node_id IN (own.id, parent.id, parent.parent_id));
CREATE INDEX inherited_denies_by_agent ON inherited_denies (tenant_id, agent_id);

-- `uses` did not record `override_denies`. It shows as an older deny that was not copied.
UPDATE grants SET yields_to_denies = 1
WHERE effect = 'allow' AND (tenant_id, id) IN (SELECT tenant_id, id FROM written_by_uses)
    AND NOT EXISTS (
        SELECT 1 FROM inherited_denies AS deny, grants AS whole
        WHERE deny.tenant_id = grants.tenant_id AND deny.agent_id = grants.agent_id
            AND deny.created_at < grants.created_at
            AND whole.tenant_id = grants.tenant_id AND whole.agent_id = grants.agent_id
            AND whole.created_at = grants.created_at
            AND whole.effect = 'allow' AND whole.tool_pattern LIKE '%.*'
            AND (deny.tool_pattern = '*' OR deny.tool_pattern LIKE replace(whole.tool_pattern, '*', '%'))
            AND NOT EXISTS (
                SELECT 1 FROM audit_log AS entry
                WHERE entry.tenant_id = grants.tenant_id AND entry.at = grants.created_at
                    AND entry.action = 'grant.create' AND entry.after LIKE '%"effect":"deny"%'
            )
    );

-- A copied deny goes only where that changes nothing: its original stands, nobody has edited it,
-- and no allow could now decide in the original's place.
DELETE FROM grants
WHERE effect = 'deny' AND (tenant_id, id) IN (SELECT tenant_id, id FROM written_by_uses)
    AND EXISTS (
        SELECT 1 FROM inherited_denies AS deny
        WHERE deny.tenant_id = grants.tenant_id AND deny.agent_id = grants.agent_id
            AND deny.tool_pattern = grants.tool_pattern
    )
    AND NOT EXISTS (
        SELECT 1 FROM audit_log AS entry
        WHERE entry.tenant_id = grants.tenant_id AND entry.target = grants.id
            AND entry.action = 'grant.update'
    )
    AND NOT EXISTS (
        SELECT 1 FROM grants AS allow
        WHERE allow.tenant_id = grants.tenant_id
            AND (allow.agent_id = grants.agent_id OR allow.agent_id IS NULL)
            AND allow.effect = 'allow' AND allow.yields_to_denies = 0
    );

DROP TABLE inherited_denies;
DROP TABLE written_by_uses;
