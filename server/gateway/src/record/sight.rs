//! Which calls a person sees, and how much of each.
//!
//! Every member sees a service agent's calls, without their values. A call's values are for its
//! person, the agent's supervisor, its approvers, admins and auditors. What a personal account
//! returned is for its owner and, with an audit entry, for admins and auditors.

use bawwab_model::CallRecord;
use bawwab_policy::Config;
use bawwab_store::{Query, StoredCall, Term};

use crate::identity::Person;

/// What one person may see of the calls. Its rules are queries, so that the index proposes nothing
/// else. Otherwise the time that a search takes would tell what other calls contain.
pub(crate) struct Sight<'a> {
    pub person: &'a Person,
    /// The calls whose values they may read.
    pub values: Query<'a>,
    /// The calls that they may know of.
    pub calls: Query<'a>,
}

impl<'a> Sight<'a> {
    pub fn of(person: &'a Person, config: &Config) -> Self {
        if person.reads_record() {
            return Self { person, values: Query::All(Vec::new()), calls: Query::All(Vec::new()) };
        }
        let own = Term::User(Some(person.user.id));
        let supervised =
            config.agents().filter(|it| person.oversees(Some(it))).map(|it| Term::Agent(it.id));
        let approved = person.roles.0.iter().map(|role| Term::DecidingRole(role));
        let in_person = person.api_key.is_none().then_some(own);
        let readable: Vec<Query<'a>> =
            supervised.chain(approved).chain(in_person).map(Query::Has).collect();
        let listed = [own, Term::User(None)].map(Query::Has).into_iter().chain(readable.clone());
        Self { person, calls: Query::Any(listed.collect()), values: Query::Any(readable) }
    }

    /// Returns the calls in which they may look for a word.
    pub fn having(&self, word: &'a str) -> Query<'a> {
        let [shared, personal] = [Term::Word(word), Term::PersonalWord(word)].map(Query::Has);
        let own = Query::Has(Term::User(Some(self.person.user.id)));
        match (self.person.reads_record(), &self.person.api_key) {
            (true, _) => Query::Any(vec![shared, personal]),
            (false, None) => Query::Any(vec![shared, Query::All(vec![personal, own])]),
            (false, Some(_)) => shared,
        }
    }

    /// Returns a call without what they may never read, or `None` if they may not know of it.
    pub fn shown(&self, stored: StoredCall) -> Option<CallRecord> {
        let (is_readable, is_listed) = (self.values.fits(&stored), self.calls.fits(&stored));
        let mut call = stored.record;
        if !is_readable {
            call.conceal();
        } else if !self.person.reads_record() && self.is_of_anothers_account(&call) {
            (call.result, call.detail) = (None, None);
        }
        is_listed.then_some(call)
    }

    /// Whether a call has a result that only an audited reading may show them.
    pub fn is_of_anothers_account(&self, call: &CallRecord) -> bool {
        call.has_personal_result() && !self.person.is(call.user_id)
    }
}
