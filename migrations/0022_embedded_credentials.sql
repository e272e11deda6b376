-- The credentials that were typed into a connector's headers or addresses. Sealing those of
-- existing connectors needs the key, so Bawwab does it when it starts.
CREATE TABLE embedded_credentials (
    tenant_id TEXT NOT NULL,
    id TEXT NOT NULL,
    value TEXT NOT NULL,
    -- Those that members could once read, and that have not been replaced since.
    exposed TEXT NOT NULL,
    PRIMARY KEY (tenant_id, id),
    FOREIGN KEY (tenant_id, id) REFERENCES connectors ON DELETE CASCADE
);

-- The same, for those that were typed into a workflow's nodes.
CREATE TABLE workflow_credentials (
    tenant_id TEXT NOT NULL,
    id TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (tenant_id, id),
    FOREIGN KEY (tenant_id, id) REFERENCES workflows ON DELETE CASCADE
);
ALTER TABLE workflows ADD COLUMN credentials_to_rotate TEXT NOT NULL DEFAULT '[]';
