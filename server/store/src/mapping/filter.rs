//! Which rows a query is about. Column names come from the code and values are always bound.

use bawwab_model::{ConnectorKind, Principal, RiskTier, Slug, UserId};

use super::column::{Cell, Column};
use crate::Table;

const STARTS_WITH: &str = "starts with";
/// An index has this expression, and serves only a query that spells it the same.
const HIGHEST_RISK: &str = r#"CASE WHEN requirements LIKE '%"risk_tier":"critical"%' THEN 'critical'
    WHEN requirements LIKE '%"risk_tier":"high"%' THEN 'high'
    WHEN requirements LIKE '%"risk_tier":"medium"%' THEN 'medium'
    WHEN requirements LIKE '%"risk_tier":"low"%' THEN 'low' END"#;

/// The conditions, order and limit of a query.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    conditions: Vec<(&'static str, &'static str, Cell)>,
    clauses: Vec<(String, Vec<Cell>)>,
    order: Option<&'static str>,
    limit: Option<u32>,
    offset: u32,
}

impl Filter {
    /// Matches every row.
    pub fn all() -> Self {
        Self::default()
    }

    /// Matches the rows whose `column` equals `value`.
    pub fn by(column: &'static str, value: &impl Column) -> Self {
        Self::all().and(column, value)
    }

    /// Keeps the rows whose `column` equals `value`. `None` matches a null.
    pub fn and(self, column: &'static str, value: &impl Column) -> Self {
        self.compare(column, "=", value)
    }

    /// Like [`Self::and`] if there is a value. Otherwise it keeps every row.
    pub fn maybe(self, column: &'static str, value: Option<impl Column>) -> Self {
        value.iter().fold(self, |filter, value| filter.and(column, value))
    }

    /// Keeps the rows whose `column` differs from `value`. With `None`, it keeps those that are not
    /// null.
    pub fn not(self, column: &'static str, value: &impl Column) -> Self {
        self.compare(column, "<>", value)
    }

    /// Keeps the rows whose `column` is `value` or more.
    pub fn at_least(self, column: &'static str, value: &impl Column) -> Self {
        self.compare(column, ">=", value)
    }

    /// Keeps the rows whose `column` is `value` or less.
    pub fn at_most(self, column: &'static str, value: &impl Column) -> Self {
        self.compare(column, "<=", value)
    }

    pub(crate) fn starts_with(self, column: &'static str, prefix: String) -> Self {
        self.compare(column, STARTS_WITH, &prefix)
    }

    /// Matches the runs, calls or held calls of one principal.
    pub fn of_principal(Principal { tenant, agent_id, project_id, user_id }: Principal) -> Self {
        let of_agent = Self::by("tenant_id", &tenant).and("agent_id", &agent_id);
        of_agent.and("project_id", &project_id).and("user_id", &user_id)
    }

    /// Keeps the rows that are for no person or for this one, and with `supervised` also those of
    /// the agents that they supervise.
    pub fn not_for_others(self, user: UserId, supervised: bool) -> Self {
        let clause = "(user_id IS NULL OR user_id = ?
            OR agent_id IN (SELECT id FROM agents WHERE supervisor_id = ?))";
        self.such_that(clause, vec![user.cell(), supervised.then_some(user).cell()])
    }

    /// Matches the rows with these ids.
    pub fn with_ids(ids: &[impl Column]) -> Self {
        Self::all().among(ids)
    }

    /// Keeps the rows with these ids.
    pub fn among(self, ids: &[impl Column]) -> Self {
        self.one_of("id", ids)
    }

    /// Keeps the rows whose `column` is one of these. The SQL list ends in a null, which matches
    /// nothing, because it cannot be empty.
    pub(crate) fn one_of(self, column: &'static str, values: &[impl Column]) -> Self {
        let clause = format!("{column} IN ({}NULL)", "?, ".repeat(values.len()));
        self.such_that(&clause, values.iter().map(Column::cell).collect())
    }

    /// Any other condition, with a `?` for each cell.
    pub(crate) fn such_that(mut self, clause: &str, cells: Vec<Cell>) -> Self {
        self.clauses.push((clause.to_owned(), cells));
        self
    }

    /// Keeps the grants whose pattern ends in `*`.
    pub fn with_wildcard(self) -> Self {
        self.such_that("tool_pattern LIKE '%*'", vec![])
    }

    /// Keeps the held calls that are no longer pending. The condition is spelt as in their index.
    pub fn in_history(self) -> Self {
        self.such_that("status <> 'pending'", vec![])
    }

    /// Keeps the held calls that are pending or approved.
    pub fn unstarted(self) -> Self {
        self.such_that("status IN ('pending', 'approved')", vec![])
    }

    /// Keeps the held calls that reached their system, or may have.
    pub fn that_ran(self) -> Self {
        self.such_that(
            "(status = 'outcome_unknown' OR exact_result IS NOT NULL OR may_have_run = 1)",
            vec![],
        )
    }

    /// Keeps the held calls whose highest risk is this one, if one is given.
    pub fn at_risk(self, tier: Option<RiskTier>) -> Self {
        self.maybe(HIGHEST_RISK, tier.map(|tier| tier.to_string()))
    }

    /// Keeps the held calls to this connector's tools, if one is given.
    pub fn of_connector(self, slug: Option<&Slug>) -> Self {
        slug.iter().fold(self, |calls, slug| calls.starts_with("tool", format!("{slug}.")))
    }

    /// Keeps the tokens that are this client's sign-ins. Its id is the first key of their `client`.
    pub fn of_client(self, id: &str) -> Self {
        self.starts_with("client", format!("{{\"id\":{},", serde_json::json!(id)))
    }

    /// Keeps the tokens that no refresh token renews.
    pub fn without_refresh_tokens(self) -> Self {
        let clause = "NOT EXISTS (SELECT 1 FROM refresh_counts AS counts
            WHERE counts.tenant_id = tokens.tenant_id AND counts.id = tokens.id)";
        self.such_that(clause, vec![])
    }

    /// Matches the connectors of one kind, which is the only key of their `system`.
    pub fn of_kind(kind: ConnectorKind) -> Self {
        Self::all().starts_with("system", format!("{{\"{kind}\":"))
    }

    /// Orders the rows newest first. Otherwise they come oldest first.
    pub fn newest_first(self) -> Self {
        Self { order: Some("id DESC"), ..self }
    }

    /// Caps how many rows are read.
    pub fn limit(self, rows: u32) -> Self {
        Self { limit: Some(rows), ..self }
    }

    /// Skips so many rows, for a protocol that pages by position. It needs a limit.
    pub(crate) fn offset(self, offset: u32) -> Self {
        Self { offset, ..self }
    }

    pub(crate) fn ordered_by(self, order: &'static str) -> Self {
        Self { order: Some(order), ..self }
    }

    /// Keeps the rows that come after `key` in this filter's order.
    pub fn past(self, key: &impl Column) -> Self {
        let order = self.order.unwrap_or("id");
        match order.strip_suffix(" DESC") {
            Some(column) => self.compare(column, "<", key),
            None => self.compare(order, ">", key),
        }
    }

    /// Like [`Self::past`], for an order of several columns that all run one way.
    pub(crate) fn past_all(self, key: Vec<Cell>) -> Self {
        let order = self.order.unwrap_or("id");
        let operator = if order.ends_with(" DESC") { '<' } else { '>' };
        let (columns, places) = (order.replace(" DESC", ""), vec!["?"; key.len()].join(", "));
        self.such_that(&format!("({columns}) {operator} ({places})"), key)
    }

    fn compare(
        mut self,
        column: &'static str,
        operator: &'static str,
        value: &impl Column,
    ) -> Self {
        self.conditions.push((column, operator, value.cell()));
        self
    }

    /// Keeps the rows that share their tenant and id with a row of `U` that `other` matches. `T` is
    /// the table that this filter reads.
    pub(crate) fn also_in<T: Table, U: Table>(self, other: &Self) -> Self {
        let (own, table, (conditions, cells)) = (T::NAME, U::NAME, other.unnumbered());
        let same = format!("tenant_id = {own}.tenant_id AND id = {own}.id");
        self.such_that(
            &format!("EXISTS (SELECT 1 FROM {table} WHERE {same} AND {conditions})"),
            cells,
        )
    }

    pub(crate) fn conditions(&self) -> (String, Vec<Cell>) {
        let (sql, cells) = self.unnumbered();
        let numbered = sql.split('?').enumerate().map(|(place, text)| match place {
            0 => text.to_owned(),
            _ => format!("${place}{text}"),
        });
        (numbered.collect(), cells)
    }

    /// The conditions, with a `?` for each cell.
    fn unnumbered(&self) -> (String, Vec<Cell>) {
        let mut cells = Vec::new();
        let mut sql = vec!["1 = 1".to_owned()];
        for (clause, values) in &self.clauses {
            sql.push(clause.clone());
            cells.extend_from_slice(values);
        }
        for (column, operator, cell) in &self.conditions {
            if matches!(cell, Cell::Text(None) | Cell::Integer(None)) {
                sql.push(format!("{column} IS {}NULL", if *operator == "=" { "" } else { "NOT " }));
            } else if *operator == STARTS_WITH {
                // `LIKE` has wildcards, and ignores case in SQLite only.
                sql.push(format!("substr({column}, 1, length(?)) = ?"));
                cells.extend([cell.clone(), cell.clone()]);
            } else {
                sql.push(format!("{column} {operator} ?"));
                cells.push(cell.clone());
            }
        }
        (sql.join(" AND "), cells)
    }

    pub(crate) fn count<T: Table>(&self) -> (String, Vec<Cell>) {
        let (conditions, cells) = self.conditions();
        (format!("SELECT COUNT(*) AS value FROM {} WHERE {conditions}", T::NAME), cells)
    }

    pub(crate) fn select<T: Table>(&self) -> (String, Vec<Cell>) {
        let (table, columns) = (T::NAME, T::COLUMNS.join(", "));
        let (conditions, cells) = self.conditions();
        let order = self.order.unwrap_or("id");
        let limit = self.limit.map(|rows| format!(" LIMIT {rows} OFFSET {}", self.offset));
        let limit = limit.unwrap_or_default();
        let rows = format!("FROM {table} WHERE {conditions} ORDER BY {order}{limit}");
        (format!("SELECT tenant_id, {columns} {rows}"), cells)
    }
}
