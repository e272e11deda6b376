//! Calls as a file.

use bawwab_gateway::Person;
use bawwab_model::{CallFilter, CallRecord, Page, Problem};
use futures::future::BoxFuture;
use serde_json::json;

use super::file::{Row, or_empty};
use crate::Api;

impl Row for CallRecord {
    type Filter = CallFilter;

    const NAME: &str = "calls";
    const COLUMNS: &str = "started_at,tool,outcome,code,agent_id,user_id,project_id,arguments,\
        result,detail,truncated,ended_at,duration_ms,rule,grant_id,approval_id,\
        standing_approval_id,connection_id,account_id,token_id,fingerprint,config_version,\
        traceparent,run_id,id";

    fn page<'a>(
        api: &'a Api,
        me: &'a Person,
        filter: CallFilter,
        cursor: Option<String>,
    ) -> BoxFuture<'a, Result<Page<Self>, Problem>> {
        Box::pin(async move {
            let found = api.record.export_calls(me, filter, cursor.as_deref()).await?;
            Ok(Page { data: found.data, next_cursor: found.next_cursor })
        })
    }

    fn cells(&self) -> Vec<String> {
        vec![
            self.started_at.to_rfc3339(),
            self.tool.clone(),
            self.outcome.to_string(),
            or_empty(self.code),
            self.agent_id.to_string(),
            or_empty(self.user_id),
            or_empty(self.project_id),
            or_empty(self.arguments.as_ref()),
            or_empty(self.result.as_ref()),
            or_empty(self.detail.as_ref()),
            self.truncated.to_string(),
            or_empty(self.ended_at.map(|it| it.to_rfc3339())),
            or_empty(self.duration_ms),
            or_empty(self.rule.as_ref().map(|it| json!(it))),
            or_empty(self.grant_id),
            or_empty(self.approval_id),
            or_empty(self.standing_approval_id),
            or_empty(self.connection_id),
            or_empty(self.account_id),
            or_empty(self.token_id),
            or_empty(self.fingerprint.as_ref()),
            or_empty(self.config_version),
            or_empty(self.traceparent.as_ref()),
            self.run_id.to_string(),
            self.id.to_string(),
        ]
    }
}
