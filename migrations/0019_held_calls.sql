ALTER TABLE approvals ADD COLUMN requested_by TEXT;
ALTER TABLE approvals ADD COLUMN collected_at BIGINT;
ALTER TABLE approvals ADD COLUMN hidden TEXT NOT NULL DEFAULT '[]';

-- Nobody noted when an agent had an outcome, and most have had theirs.
UPDATE approvals SET collected_at = finished_at WHERE finished_at IS NOT NULL;
CREATE INDEX approvals_by_collection ON approvals (tenant_id, collected_at);
CREATE INDEX approvals_unheard ON approvals (tenant_id)
    WHERE (may_have_run = 1 OR collected_at IS NULL AND exact_result IS NOT NULL);
-- More now tells calls apart, so each has a lane of its own until it next changes.
ALTER TABLE lanes ADD COLUMN requested_by TEXT;
DELETE FROM lanes;
INSERT INTO lanes
    SELECT tenant_id, id, requirements, decisions, 1, NULL FROM approvals WHERE status = 'pending';
UPDATE queue SET lane_id = id;

-- How far a request with an `Idempotency-Key` has come. Of one that is under way now, nothing is known.
ALTER TABLE idempotent_requests ADD COLUMN attempt TEXT NOT NULL DEFAULT '';
ALTER TABLE idempotent_requests ADD COLUMN leased_until BIGINT NOT NULL DEFAULT 0;
ALTER TABLE idempotent_requests ADD COLUMN has_acted BIGINT NOT NULL DEFAULT 1;
ALTER TABLE idempotent_requests ADD COLUMN approval_id TEXT;

-- Raised only so that SQLite has a commit to sync.
ALTER TABLE installation ADD COLUMN syncs BIGINT NOT NULL DEFAULT 0;

-- Approvals are counted anew, so a call that has some is due to be looked at.
UPDATE approvals SET due_at = created_at WHERE status = 'pending' AND decisions <> '[]';
