//! What tells one run from another.

use std::collections::HashMap;

use bawwab_model::{Run, RunId, RunReport};

use crate::{Column, Filter, Reader, Result};

const MOST_COUNTED: u32 = 100;

impl Reader {
    /// Adds to each run how many calls it has, and its first and last tools.
    pub async fn report_runs(&mut self, runs: Vec<Run>) -> Result<Vec<RunReport>> {
        let ids: Vec<RunId> = runs.iter().map(|run| run.id).collect();
        let (which, cells) = self.own(Filter::with_ids(&ids)).conditions();
        let calls = "FROM calls WHERE run_id = runs.id AND step_at > 0 ORDER BY step_at";
        let sql = format!(
            "SELECT id, (SELECT tool {calls} LIMIT 1) AS first_tool,
                (SELECT tool {calls} DESC LIMIT 1) AS last_tool,
                (SELECT COUNT(*) FROM (SELECT 1 {calls} LIMIT {MOST_COUNTED}) AS counted) AS calls
            FROM runs WHERE {which}"
        );
        let mut found = HashMap::<RunId, _>::new();
        for row in self.access.fetch(sql, cells).await? {
            let tools = (Column::read(&row, "first_tool")?, Column::read(&row, "last_tool")?);
            found.insert(Column::read(&row, "id")?, (Column::read(&row, "calls")?, tools));
        }
        let report = |run: Run| {
            let (calls, (first_tool, last_tool)) = found.remove(&run.id).unwrap_or_default();
            RunReport { run, calls, first_tool, last_tool }
        };
        Ok(runs.into_iter().map(report).collect())
    }
}
