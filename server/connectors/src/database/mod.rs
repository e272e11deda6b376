//! Databases, each behind the same four tools.

mod catalogue;
mod dial;
mod login;
mod mssql;
mod mysql;
mod oracle;
mod page;
mod pool;
mod postgres;
mod session;
mod tls;
mod tools;
mod value;

use std::{collections::HashMap, sync::Arc};

use async_trait::async_trait;
use bawwab_model::{
    ConnectionId, DatabaseSystem, JsonObject, ReviewFlag, System, TenantId, ToolDefinition,
    ToolResult,
};
use bawwab_policy::sql::Guard;
use bawwab_store::Recorded;
use parking_lot::Mutex;
use serde_json::{Value, json};

use self::{
    pool::Pool,
    session::{Error, Statement},
    tools::Request,
};
use crate::{CallContext, Egress, Failure, Kind, Target};

pub(crate) use self::pool::MOST_SESSIONS;

/// An error can quote a value of any length.
const LONGEST_ERROR: usize = 4096;

/// The [`Kind`] of connector that runs SQL. It keeps a pool for each connection.
pub struct Databases {
    egress: Egress,
    pools: Mutex<HashMap<ConnectionId, Arc<Pool>>>,
}

impl Databases {
    pub fn new(egress: Egress) -> Self {
        Self { egress, pools: Mutex::default() }
    }

    /// Lets go of the tenant's pools, except those to `targets`.
    pub fn keep_only(&self, tenant: TenantId, targets: &[&Target]) {
        let is_kept = |target: &Target| target.tenant != tenant || targets.contains(&target);
        self.pools.lock().retain(|_, pool| is_kept(&pool.target));
    }

    /// Returns the connection's pool. A new credential or new settings get a new one, and calls
    /// keep the old one until they end.
    fn pool(&self, target: &Target, system: &DatabaseSystem) -> Arc<Pool> {
        let mut pools = self.pools.lock();
        match pools.get(&target.connection_id) {
            Some(pool) if pool.target == *target && pool.system == *system => pool.clone(),
            _ => {
                let pool = Arc::new(Pool::new(target, system, &self.egress));
                pools.insert(target.connection_id, pool.clone());
                pool
            }
        }
    }
}

#[async_trait]
impl Kind for Databases {
    async fn tools(&self, target: &Target) -> Result<Vec<ToolDefinition>, Failure> {
        Ok(tools::definitions(target.system_as(System::database)?.driver))
    }

    /// Signs in afresh, since an open session outlives its password.
    async fn flags(&self, target: &Target) -> Result<Vec<ReviewFlag>, Failure> {
        let fresh = Pool::new(target, target.system_as(System::database)?, &self.egress);
        catalogue::check_schemas(&fresh, &Guard::of(&fresh.system)).await?;
        let is_superuser = catalogue::is_superuser(&fresh).await?;
        Ok(is_superuser.then_some(ReviewFlag::Superuser).into_iter().collect())
    }

    /// What the database refuses is a result, which the model can read.
    async fn call(
        &self,
        target: &Target,
        recorded: &Recorded,
        context: &CallContext,
    ) -> Result<ToolResult, Failure> {
        let (pool, call) =
            (self.pool(target, target.system_as(System::database)?), recorded.call());
        let answering =
            answer(&pool, &call.permitted.tool().definition.name, &call.arguments, context);
        match context.unless_cancelled(answering).await.map_err(Failure::maybe_ran)? {
            Ok(answer) => {
                let result = ToolResult::default().with_text(answer.to_string());
                Ok(ToolResult { structured_content: Some(answer), ..result })
            }
            Err(Error::Failed(failure)) => Err(failure),
            Err(refusal) => {
                let result =
                    ToolResult::default().with_text(shortened(refusal.to_string(), target)?);
                Ok(ToolResult { is_error: Some(true), ..result })
            }
        }
    }
}

/// Cuts a long error to its start and its end, which has its code. It masks first, since half a
/// secret would not be found.
fn shortened(mut error: String, target: &Target) -> Result<String, Failure> {
    target.mask()?.text(&mut error);
    if error.len() > LONGEST_ERROR {
        let cut = error.floor_char_boundary(LONGEST_ERROR - 100)
            ..error.floor_char_boundary(error.len() - 90);
        error.replace_range(cut, " … ");
    }
    Ok(error)
}

async fn answer(
    pool: &Pool,
    tool: &str,
    arguments: &JsonObject,
    context: &CallContext,
) -> Result<Value, Error> {
    let system = &pool.system;
    let guard = Guard::of(system);
    match Request::read(tool, arguments)? {
        Request::List => catalogue::list(pool, &guard).await,
        Request::Describe { table } => catalogue::describe(pool, &guard, table).await,
        Request::Select { sql, params } => {
            let checked = guard.select(sql).map_err(Error::refused)?;
            let max_rows = system.max_rows.get() as usize;
            Ok(json!(pool.select(Statement::checked(&checked, params), max_rows, context).await?))
        }
        Request::Execute { sql, params } => {
            let checked = guard.execute(sql).map_err(Error::refused)?;
            let rows_affected = pool.execute(Statement::checked(&checked, params), context).await?;
            Ok(json!({"rows_affected": rows_affected}))
        }
    }
}
