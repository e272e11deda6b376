//! The door's checks. MCP, REST, git, workflows, approved calls and the Playground all run these.
//!
//! 1. [`Config::authorize`](crate::Config::authorize) runs `agent`, `stop`, `grant`, `connector`,
//!    `review`, `block`, `connection` and `scope`, in that order. It returns an [`AuthorizedTool`].
//! 2. [`AuthorizedTool::clear`] runs `arguments`, `limits`, `rate` and `approval`, in that order.
//!    It returns a [`Cleared`] call or a [`Held`] one.
//!
//! Only a [`Cleared`] call can be recorded and sent, and this is the way to get one:
//!
//! ```
//! # use bawwab_model::{JsonObject, Problem};
//! # use bawwab_policy::*;
//! fn check(config: &Config, request: Request, arguments: JsonObject) -> Result<Option<Cleared>, Problem> {
//!     let Authorized::Tool(tool) = config.authorize(request, None)? else { return Ok(None) };
//!     match tool.clear(arguments, || true)? {
//!         Gated::Run(cleared) => Ok(Some(cleared)),
//!         Gated::Hold(_) => Ok(None),
//!     }
//! }
//! ```
//!
//! A tool that was only found fit to list has met no stop, so it cannot be cleared:
//!
//! ```compile_fail,E0599
//! fn skip_the_stop(tool: bawwab_policy::Permitted) {
//!     tool.clear(Default::default(), || true);
//! }
//! ```
//!
//! Nor can it pass for one that was authorized:
//!
//! ```compile_fail,E0423
//! fn skip_the_stop(tool: bawwab_policy::Permitted) -> bawwab_policy::AuthorizedTool {
//!     bawwab_policy::AuthorizedTool(tool)
//! }
//! ```
//!
//! A call cannot be declared cleared:
//!
//! ```compile_fail,E0451
//! fn skip_the_limits(call: bawwab_policy::Call) -> bawwab_policy::Cleared {
//!     bawwab_policy::Cleared { call, approved: false, git: None }
//! }
//! ```
//!
//! And its arguments cannot be changed once it is:
//!
//! ```compile_fail,E0596
//! fn swap_the_arguments(mut cleared: bawwab_policy::Cleared) {
//!     cleared.call().arguments.clear();
//! }
//! ```

mod answer;
mod authorize;
mod clear;
mod findings;
mod git;
mod permit;
mod replay;
mod stages;

pub use self::{
    answer::check_question,
    authorize::{Authorized, AuthorizedTool, OwnTool, Request},
    findings::{Findings, check_behind},
    replay::{PastCall, Replayed, Route},
    stages::{Call, Cleared, Gated, Held, Permitted},
};
