//! Which session serves whom. A server can keep state in a session, so each principal has its own,
//! and over stdio its own process.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, atomic::Ordering},
};

use bawwab_model::{Code, ConnectionId, Principal, TenantId};
use chrono::{DateTime, TimeDelta, Utc};
use parking_lot::Mutex;

use super::{deps::SessionDeps, session::Session};
use crate::{Failure, Target};

const LONGEST_IDLE: TimeDelta = TimeDelta::minutes(10);
/// A session that is idle this long gives way to another principal when the connection is at its
/// limit.
const SHORTEST_IDLE: TimeDelta = TimeDelta::minutes(1);

/// With no principal, it is the one that lists tools, and that serves all where there is no state.
type Key = (ConnectionId, Option<Principal>);

/// Keeps the MCP sessions, by connection and principal.
#[derive(Default)]
pub(crate) struct Sessions(Mutex<HashMap<Key, Kept>>);

struct Kept {
    session: Arc<Session>,
    idle_since: Option<DateTime<Utc>>,
    may_give_way: bool,
}

impl Drop for Kept {
    fn drop(&mut self) {
        self.session.is_forgotten.store(true, Ordering::Relaxed);
    }
}

impl Kept {
    fn is_in_use(&self) -> bool {
        Arc::strong_count(&self.session) > 1
    }

    fn has_been_idle(&self, time: TimeDelta, now: DateTime<Utc>) -> bool {
        self.idle_since.is_some_and(|since| since + time <= now)
    }
}

impl Sessions {
    pub(super) fn common(&self, target: &Target, deps: &Arc<SessionDeps>) -> Arc<Session> {
        renewed(&mut self.0.lock(), target, None, deps)
    }

    /// Whether the connection's server has been seen to keep no sessions.
    pub(super) fn is_stateless(&self, target: &Target) -> bool {
        self.0.lock().get(&(target.connection_id, None)).is_some_and(|it| it.session.is_stateless())
    }

    /// Whether this principal has a session of its own already.
    pub(super) fn has(&self, target: &Target, principal: Principal) -> bool {
        self.0.lock().contains_key(&(target.connection_id, Some(principal)))
    }

    /// Returns the principal's own session. A connection has at most `most` of these at once, if
    /// that is given.
    pub(super) fn own(
        &self,
        target: &Target,
        principal: Principal,
        most: Option<usize>,
        deps: &Arc<SessionDeps>,
    ) -> Result<Arc<Session>, Failure> {
        let mut all = self.0.lock();
        let siblings =
            || all.iter().filter(|((id, owner), _)| *id == target.connection_id && owner.is_some());
        if let Some(most) = most
            && !all.contains_key(&(target.connection_id, Some(principal)))
            && siblings().count() >= most
        {
            let spare = siblings().filter(|(_, kept)| kept.may_give_way && !kept.is_in_use());
            let Some((&longest_idle, _)) = spare.min_by_key(|(_, kept)| kept.idle_since) else {
                let why = format!(
                    "The system's {most} sessions are all in use, so this call was not sent."
                );
                return Err(Failure::withheld(Code::UpstreamError.because(why).retry_after(60)));
            };
            all.remove(&longest_idle);
        }
        Ok(renewed(&mut all, target, Some(principal), deps))
    }

    /// Forgets the session. Calls that are still using it keep it until they end.
    pub(super) fn close(&self, session: &Arc<Session>) {
        self.0.lock().retain(|_, kept| !Arc::ptr_eq(&kept.session, session));
    }

    pub fn keep_only(&self, tenant: TenantId, targets: &[&Target]) {
        self.0.lock().retain(|(_, owner), kept| {
            let own = &kept.session.target;
            let goes_on = |target: &&Target| match owner {
                Some(_) if own.account.is_some() => own.is_same_way(target),
                Some(_) => own.is_same_account(target),
                None => own.is_same_login(target),
            };
            own.tenant != tenant || targets.iter().any(goes_on)
        });
    }

    pub fn note_idle(&self, now: DateTime<Utc>) -> bool {
        let mut any_can_go = false;
        for ((_, owner), kept) in self.0.lock().iter_mut() {
            // The common session of a server over HTTP hears when its tools change.
            let is_process = kept.session.target.system.address().is_none();
            if (owner.is_some() || is_process) && !kept.is_in_use() {
                kept.idle_since.get_or_insert(now);
                any_can_go |= kept.has_been_idle(SHORTEST_IDLE, now);
            }
        }
        any_can_go
    }

    pub fn close_idle(&self, now: DateTime<Utc>, held: &HashSet<(ConnectionId, Principal)>) {
        self.0.lock().retain(|(connection, owner), kept| {
            let is_awaited = match owner {
                Some(principal) => held.contains(&(*connection, *principal)),
                None => {
                    kept.session.is_shared_process() && held.iter().any(|(of, _)| of == connection)
                }
            };
            if is_awaited {
                kept.idle_since = None;
            }
            kept.may_give_way = kept.has_been_idle(SHORTEST_IDLE, now);
            !kept.has_been_idle(LONGEST_IDLE, now)
        });
    }
}

fn renewed(
    all: &mut HashMap<Key, Kept>,
    target: &Target,
    owner: Option<Principal>,
    deps: &Arc<SessionDeps>,
) -> Arc<Session> {
    let key = (target.connection_id, owner);
    let kept = all.get_mut(&key).filter(|kept| !kept.session.has_ended());
    let continued = match kept {
        Some(kept) if kept.session.target.is_same_login(target) => {
            (kept.idle_since, kept.may_give_way) = (None, false);
            return kept.session.clone();
        }
        Some(kept) if owner.is_some() && kept.session.target.is_same_account(target) => {
            kept.session.continued_for(target)
        }
        _ => None,
    };
    let session =
        Arc::new(continued.unwrap_or_else(|| Session::new(target, owner.is_none(), deps)));
    all.insert(key, Kept { session: session.clone(), idle_since: None, may_give_way: false });
    session
}
