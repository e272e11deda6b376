-- Audit entries that were written without their tenant's lock, and have yet to join its chain.
CREATE TABLE pending_audit (
    tenant_id TEXT NOT NULL,
    id TEXT NOT NULL,
    action TEXT NOT NULL,
    target TEXT NOT NULL,
    -- Sealed, so that nobody without the key can have an entry of their own chained.
    entry TEXT NOT NULL,
    PRIMARY KEY (tenant_id, id)
);
