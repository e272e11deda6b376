ALTER TABLE tools ADD COLUMN missing_arguments TEXT NOT NULL DEFAULT '[]';

-- Nothing tells whose the stored limits are, so the catalog's apply beside them.
ALTER TABLE tools ADD COLUMN has_own_limits BIGINT NOT NULL DEFAULT 0;

-- The catalog has found that these reach outside a scope whatever their arguments are.
UPDATE tools SET policy = 'block'
WHERE (definition LIKE '{"name":"fork_repository",%'
    OR definition LIKE '{"name":"start_duo_session",%'
    OR definition LIKE '{"name":"get_saved_view_work_items",%')
AND EXISTS (
    SELECT 1 FROM connectors
    WHERE connectors.tenant_id = tools.tenant_id AND connectors.id = tools.connector_id
        AND system LIKE '%"catalog":"git%' AND system LIKE '%"scope":%'
);
