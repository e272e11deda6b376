//! A cap on the requests of one kind that a token keeps open on this instance.

use std::{collections::HashMap, sync::Arc};

use bawwab_model::{Code, TokenId};
use parking_lot::Mutex;

use crate::result::Result;

const MOST_OPEN: usize = 32;

/// Counts the open requests of one kind, by token.
#[derive(Clone, Default)]
pub(crate) struct PerToken(Arc<Mutex<HashMap<TokenId, usize>>>);

/// An open request, which counts against its token until it is dropped.
pub(crate) struct OpenRequest {
    among: PerToken,
    token: TokenId,
}

impl PerToken {
    /// Counts one more open request, or refuses it at the cap. `what` names the requests, in the
    /// plural.
    pub fn open(&self, token: TokenId, what: &str) -> Result<OpenRequest> {
        let mut tokens = self.0.lock();
        let open = tokens.entry(token).or_default();
        if *open >= MOST_OPEN {
            let why = format!("This token has {MOST_OPEN} {what} open. Close one first.");
            return Err(Code::RateLimited.because(why));
        }
        *open += 1;
        Ok(OpenRequest { among: self.clone(), token })
    }
}

impl Drop for OpenRequest {
    fn drop(&mut self) {
        let mut tokens = self.among.0.lock();
        if let Some(open) = tokens.remove(&self.token).filter(|open| *open > 1) {
            tokens.insert(self.token, open - 1);
        }
    }
}
