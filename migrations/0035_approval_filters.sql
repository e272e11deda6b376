-- For the list of held calls by tool, and by highest risk. The expression is the one in `Filter::at_risk`.
CREATE INDEX approvals_by_tool ON approvals (tenant_id, tool, id);
CREATE INDEX approvals_by_risk ON approvals (
    tenant_id,
    (CASE WHEN requirements LIKE '%"risk_tier":"critical"%' THEN 'critical'
        WHEN requirements LIKE '%"risk_tier":"high"%' THEN 'high'
        WHEN requirements LIKE '%"risk_tier":"medium"%' THEN 'medium'
        WHEN requirements LIKE '%"risk_tier":"low"%' THEN 'low' END),
    id
);
