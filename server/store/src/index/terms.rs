//! What calls can be found by.

use std::hash::Hasher;

use bawwab_model::{AgentId, GrantId, ProjectId, RecordedOutcome, Rule, StopId, TenantId, UserId};
use bawwab_policy::{
    approval::deciding_roles,
    words::{each_distinct_word, texts_received, texts_sent},
};
use postcard::ser_flavors::Flavor;
use serde::Serialize;
use siphasher::sip::SipHasher;

use crate::{Keyring, Result, StoredCall};

/// How much of a term's hash is kept. Two terms that share it cost a search only a wasted read.
pub(super) const HASH_BITS: u32 = 40;

/// Something that a call can have. The order of the variants is part of the stored format.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub enum Term<'a> {
    Agent(AgentId),
    /// `None` for a service agent's call.
    User(Option<UserId>),
    Project(ProjectId),
    Connector(&'a str),
    Tool(&'a str),
    /// The outcome's name.
    Outcome(&'a str),
    Grant(GrantId),
    Stop(StopId),
    /// A role that may decide the call.
    DecidingRole(&'a str),
    /// A word of its values, other than one that a personal account returned.
    Word(&'a str),
    PersonalWord(&'a str),
}

/// Which calls to find.
#[derive(Debug, Clone)]
pub enum Query<'a> {
    Has(Term<'a>),
    /// With no parts, it is every call.
    All(Vec<Query<'a>>),
    Any(Vec<Query<'a>>),
}

impl<'a> Term<'a> {
    /// Returns the term of the calls that have this outcome.
    pub fn outcome(outcome: RecordedOutcome) -> Self {
        Self::Outcome(outcome.into())
    }

    /// Lists a call's terms other than its words.
    fn of(call: &'a StoredCall) -> impl Iterator<Item = Self> {
        let record = &call.record;
        let stop = match record.rule {
            Some(Rule::Stop { id }) => Some(Self::Stop(id)),
            _ => None,
        };
        let optional = [
            record.project_id.map(Self::Project),
            record.connector().map(Self::Connector),
            record.grant_id.map(Self::Grant),
            stop,
        ];
        [
            Self::Agent(record.agent_id),
            Self::User(record.user_id),
            Self::Tool(&record.tool),
            Self::outcome(record.outcome),
        ]
        .into_iter()
        .chain(optional.into_iter().flatten())
        .chain(deciding_roles(&call.requirements).map(Self::DecidingRole))
    }
}

impl<'a> Query<'a> {
    /// Whether a call fits. It takes every word to be there, since only the caller knows which of
    /// the call's values count.
    pub fn fits(&self, call: &StoredCall) -> bool {
        match self {
            Self::Has(Term::Word(_) | Term::PersonalWord(_)) => true,
            Self::Has(term) => Term::of(call).any(|own| own == *term),
            Self::All(parts) => parts.iter().all(|part| part.fits(call)),
            Self::Any(parts) => parts.iter().any(|part| part.fits(call)),
        }
    }

    pub(super) fn terms(&self) -> Vec<Term<'a>> {
        match self {
            Self::Has(term) => vec![*term],
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::terms).collect(),
        }
    }
}

/// Hashes one tenant's terms, under a key that is not in the database.
#[derive(Clone, Copy)]
pub(crate) struct TermHasher(SipHasher);

impl TermHasher {
    pub fn new(keyring: &Keyring, tenant: TenantId) -> Result<Self> {
        let key = keyring.lasting_key(tenant, "index")?;
        Ok(Self(SipHasher::new_with_key(&key.first_chunk().copied().unwrap_or_default())))
    }

    /// Returns the hashes of all of a call's terms, each once.
    pub fn hashes_of(self, call: &StoredCall) -> Vec<u64> {
        let mut hashes: Vec<u64> = Term::of(call).map(|term| self.hash(term)).collect();
        let is_personal = call.record.account_id.is_some();
        texts_sent(&call.record, &mut |text| {
            each_distinct_word(text, |word| hashes.push(self.hash(Term::Word(word))))
        });
        texts_received(&call.record, &mut |text| {
            each_distinct_word(text, |word| {
                hashes.push(self.hash(if is_personal {
                    Term::PersonalWord(word)
                } else {
                    Term::Word(word)
                }));
            });
        });
        hashes.sort_unstable();
        hashes.dedup();
        hashes
    }

    pub(super) fn hash(self, term: Term<'_>) -> u64 {
        let hashed = postcard::serialize_with_flavor(&term, Feed(self.0));
        let hash = hashed.map_or(0, |hash: u64| hash >> (u64::BITS - HASH_BITS));
        hash & !1 | u64::from(!matches!(term, Term::Word(_) | Term::PersonalWord(_)))
    }
}

/// Whether a hash is of a *field*, which is any term but a word.
pub(super) fn is_field(hash: u64) -> bool {
    hash & 1 == 1
}

/// Passes serialised bytes to a hasher.
struct Feed(SipHasher);

impl Flavor for Feed {
    type Output = u64;

    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        self.0.write(bytes);
        Ok(())
    }

    fn finalize(self) -> postcard::Result<u64> {
        Ok(self.0.finish())
    }
}
