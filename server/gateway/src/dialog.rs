//! What a client can take from its call before the result: a server's questions, and its task.

use std::sync::Arc;

use bawwab_model::{Answers, ApprovalId, ElicitationModes, OpenCallId};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

/// Links one call with the client that made it.
#[derive(Debug)]
pub struct Dialog {
    /// The id under which the call is stored, once it has something for its client.
    pub id: String,
    /// Fires when it has been stored.
    pub opened: CancellationToken,
    pub(crate) modes: ElicitationModes,
    pub(crate) takes_task: bool,
    /// The answers that came with the call, before their questions.
    pub(crate) given: Mutex<Answers>,
}

impl Dialog {
    /// Makes the dialog of a new call, unless its client takes neither questions nor a task.
    pub fn new(modes: ElicitationModes, takes_task: bool, given: Answers) -> Option<Arc<Self>> {
        (modes.any() || takes_task).then(|| {
            let (id, opened) = (OpenCallId::generate().to_string(), CancellationToken::new());
            Arc::new(Self { id, opened, modes, takes_task, given: given.into() })
        })
    }

    /// Makes the dialog of an approved call, whose client finds it by the approval's id.
    pub(crate) fn of_approval(id: ApprovalId, modes: ElicitationModes) -> Arc<Self> {
        let (opened, given) = Default::default();
        Arc::new(Self { id: id.to_string(), opened, modes, takes_task: false, given })
    }
}
