//! A run's steps: those with rows of their own, and those that its calls' rows stand for.

use std::{collections::HashMap, str::FromStr};

use bawwab_model::{
    CallId, CallRecord, Page, Paging, Problem, Run, RunId, Step, StepId, StepType, TenantId,
};
use chrono::{DateTime, Utc};

use super::{
    call_row::{CallRow, HAS_RESULT_STEP},
    step_row::StepRow,
};
use crate::{
    Change, Column, Durability, Filter, Reader, Result, Store, Table,
    database::Access,
    rows::reader::{parse_time_cursor, time_cursor},
};

/// Ends the insertion of a run, which is created with its first step.
pub(super) const OR_TOUCH_RUN: &str =
    "ON CONFLICT (tenant_id, id) DO UPDATE SET last_active_at = excluded.last_active_at";
/// Follows a call's id in the key of its result, so that it sorts after the call's first step.
const RESULT: &str = "r";
/// A page ends early once its sealed content is this large.
const LARGEST_PAGE: i64 = 16 << 20;

/// Where a step is among its run's.
struct Position {
    at: DateTime<Utc>,
    /// The id of the step's row or its call's.
    key: String,
}

impl Store {
    /// Commits a step that belongs to no call and no change.
    pub async fn record_step(&self, tenant: TenantId, run: &Run, step: Step) -> Result<()> {
        let mut reader = self.reader(tenant, self.database.write(Durability::Committed).await?);
        reader.insert_step(run, step).await?;
        reader.access.commit().await
    }
}

impl Change {
    /// Writes a step that must stand or fall with this change.
    pub async fn record_step(&mut self, run: &Run, step: Step) -> Result<()> {
        self.insert_step(run, step).await
    }
}

impl Access {
    pub(super) async fn touch_run(
        &mut self,
        tenant: TenantId,
        run: &Run,
        at: DateTime<Utc>,
    ) -> Result<()> {
        let run = Run { last_active_at: at, ..run.clone() };
        self.insert(tenant, &run, None, OR_TOUCH_RUN).await.map(drop)
    }
}

impl Reader {
    /// Reads one page of a run's steps, oldest first.
    pub async fn steps(&mut self, run: RunId, paging: &Paging) -> Result<Page<Step>, Problem> {
        let after = paging.cursor.as_deref().map(parse_time_cursor).transpose()?;
        let Page { data: positions, next_cursor } = self.positions(run, after, paging).await?;

        let mut own = Filter::by("run_id", &run);
        if let Some((first, last)) = positions.first().zip(positions.last()) {
            own = own.at_least("at", &first.at).at_most("at", &last.at);
        }
        let mut own: HashMap<StepId, StepRow> = self.rows_at(&positions, own).await?;
        let calls: HashMap<CallId, CallRow> = self.rows_at(&positions, Filter::all()).await?;

        let mut data = Vec::new();
        for position in &positions {
            let call = position.row_id().and_then(|id| calls.get(&id));
            data.extend(match call {
                Some(call) if position.key.ends_with(RESULT) => call.result_step(self)?,
                Some(call) => call.first_step(self)?,
                None => {
                    let row = position.row_id().and_then(|id| own.remove(&id));
                    row.map(|row| row.open(self)).transpose()?
                }
            });
        }
        Ok(Page { data, next_cursor })
    }

    /// Reads the questions that a call's server asked, oldest first.
    pub async fn questions_of(&mut self, call: &CallRecord) -> Result<Vec<Step>> {
        let own = Filter::by("run_id", &call.run_id)
            .and("call_id", &call.id)
            .and("kind", &StepType::ToolAsked);
        let rows: Vec<StepRow> =
            self.all(own.at_least("at", &call.started_at).ordered_by("at")).await?;
        rows.into_iter().map(|row| row.open(self)).collect()
    }

    /// Finds which steps are on a page, without reading their content.
    async fn positions(
        &mut self,
        run: RunId,
        after: Option<(i64, String)>,
        paging: &Paging,
    ) -> Result<Page<Position>> {
        let most = paging.limit.get() as usize;
        let limit = format!("ORDER BY 1, 2 LIMIT {}", most + 1);
        let length = |column: &str| format!("CAST(COALESCE(octet_length({column}), 0) AS BIGINT)");
        let of_call = format!("{} + {}", length("request"), length("response"));
        let sources = [
            ("steps", "at", "id".to_owned(), length("content"), "1 = 1"),
            ("calls", "step_at", "id".to_owned(), of_call.clone(), "1 = 1"),
            ("calls", "ended_at", format!("id || '{RESULT}'"), of_call, HAS_RESULT_STEP),
        ];
        let sources = sources.map(|(table, at, key, size, which)| {
            format!(
                "SELECT * FROM (SELECT {at} AS at, {key} AS step_key, {size} AS size FROM {table}
                    WHERE tenant_id = $1 AND run_id = $2 AND {which}
                    AND {at} >= $3 AND ({at} > $3 OR {key} > $4) {limit}) AS source"
            )
        });
        let (micros, key) = after.unwrap_or_default();
        let cells = vec![self.tenant.cell(), run.cell(), micros.cell(), key.cell()];
        let rows =
            self.access.fetch(format!("{} {limit}", sources.join(" UNION ALL ")), cells).await?;

        let (mut data, mut size) = (Vec::<Position>::new(), 0);
        for row in rows.iter().take(most) {
            if size < LARGEST_PAGE {
                size += <i64 as Column>::read(row, "size")?;
                data.push(Position {
                    at: Column::read(row, "at")?,
                    key: Column::read(row, "step_key")?,
                });
            }
        }
        let last = data.last().filter(|_| data.len() < rows.len());
        Ok(Page { next_cursor: last.map(|it| time_cursor(it.at, &it.key)), data })
    }

    /// Reads the rows of one table that these positions name.
    async fn rows_at<T>(
        &mut self,
        positions: &[Position],
        among: Filter,
    ) -> Result<HashMap<T::Id, T>>
    where
        T: Table<Id: FromStr + Copy + Eq + std::hash::Hash>,
    {
        let ids: Vec<T::Id> = positions.iter().filter_map(Position::row_id).collect();
        if ids.is_empty() {
            return Ok(HashMap::new());
        }
        let rows: Vec<T> = self.all(among.among(&ids)).await?;
        Ok(rows.into_iter().map(|row| (*row.id(), row)).collect())
    }

    async fn insert_step(&mut self, run: &Run, step: Step) -> Result<()> {
        self.access.touch_run(self.tenant, run, step.at).await?;
        let row = StepRow::seal(&self.keyring, self.tenant, step)?;
        self.access.insert(self.tenant, &row, None, "").await?;
        self.queue_steps_for_log(vec![row.digest(&self.keyring, self.tenant)?]).await
    }
}

impl Position {
    /// Returns the id of the step's row, if it is of this kind.
    fn row_id<Id: FromStr>(&self) -> Option<Id> {
        self.key.trim_end_matches(RESULT).parse().ok()
    }
}
