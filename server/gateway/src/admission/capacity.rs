//! Memory permits: how much of this instance's memory the requests under way may use.
//!
//! A request counts against a few accounts, and is refused as `BUSY` if other requests have filled
//! one. Nothing waits here. Its own weight never refuses it, so the largest request passes alone.
//!
//! A few large requests can fill an account that many use. So a part of the capacity is kept in
//! reserve for small requests, of which no agent, user or tenant can take much.

use std::{collections::HashMap, sync::Arc};

use bawwab_connectors::ResponseReservation;
use bawwab_model::{Code, ConnectorId, Problem, Quota, TenantId, UserId};
use parking_lot::Mutex;

use super::Admission;
use crate::result::Result;

/// What a request weighs without its body.
const REQUEST: usize = 64 * 1024;
/// One part in this many of the capacity is the response budget. Systems' answers wait for that
/// budget, and are not refused.
pub(crate) const ANSWERS_PART: usize = 4;
/// A waiting request's weight is divided by this, since it has dropped what it parsed and all that
/// a call needs.
const LIGHTER_WHEN_WAITING: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Account {
    Agents,
    Agent(Quota),
    Connector(ConnectorId),
    People,
    User(UserId),
    /// Those who have not signed in.
    Strangers,
    /// Those who post events to triggers.
    Senders,
    Reserve,
    TenantReserve(TenantId),
    AgentReserve(Quota),
    UserReserve(UserId),
}

impl Account {
    /// The account may use one part in this many of the capacity.
    fn part(self) -> usize {
        match self {
            Self::Agents => 2,
            Self::Agent(_) | Self::Connector(_) | Self::People => 8,
            Self::User(_) | Self::Strangers | Self::Senders | Self::Reserve => 16,
            Self::TenantReserve(_) => 64,
            Self::AgentReserve(_) | Self::UserReserve(_) => 256,
        }
    }

    fn is_reserve(self) -> bool {
        matches!(
            self,
            Self::Reserve | Self::TenantReserve(_) | Self::AgentReserve(_) | Self::UserReserve(_)
        )
    }

    fn refusal(self) -> Problem {
        let what = match self {
            Self::Agents => "agents' requests",
            Self::Agent(_) => "this agent's requests",
            Self::Connector(_) => "this connector's calls",
            Self::People => "people's requests",
            Self::User(_) => "this user's requests",
            Self::Strangers => "sign-ins",
            Self::Senders => "events",
            _ => "requests",
        };
        Code::Busy.because(format!(
            "Bawwab is at its capacity for {what}. Nothing was done, so try again shortly."
        ))
    }
}

/// The instance's capacity, and how much of it each account uses.
#[derive(Debug, Default)]
pub(crate) struct MemoryAccounts {
    /// In bytes, as every weight is.
    capacity: usize,
    balances: Mutex<Balances>,
}

/// Only accounts with a balance have an entry.
#[derive(Debug, Default)]
struct Balances(HashMap<Account, usize>);

impl Balances {
    fn reweigh(&mut self, accounts: &[Account], from: usize, to: usize) {
        for account in accounts {
            let balance = self.0.entry(*account).or_default();
            *balance = *balance + to - from;
            if *balance == 0 {
                self.0.remove(account);
            }
        }
    }
}

impl MemoryAccounts {
    /// Makes empty accounts for a capacity in bytes.
    pub fn of(capacity: usize) -> Arc<Self> {
        Arc::new(Self { capacity, ..Self::default() })
    }

    /// Refuses a request if one of its accounts is full. `balances` must not include that request.
    fn check(&self, balances: &Balances, accounts: &[Account], weight: usize) -> Result<()> {
        for account in accounts {
            let own = if account.is_reserve() { weight } else { 0 };
            if balances.0.get(account).unwrap_or(&0) + own > self.capacity / account.part() {
                return Err(account.refusal());
            }
        }
        Ok(())
    }
}

/// Reserves one request's part of the capacity, until its last clone is dropped.
///
/// A call therefore counts for as long as it runs, even if its caller has gone. The default permit
/// is never refused.
#[derive(Debug, Clone, Default)]
pub struct MemoryPermit(Arc<Mutex<Entry>>);

#[derive(Debug, Default)]
struct Entry {
    usage: Arc<MemoryAccounts>,
    /// The accounts that it counts against now: the usual ones, or the reserve's if one was full.
    accounts: Vec<Account>,
    usual: Vec<Account>,
    reserve: Vec<Account>,
    weight: usize,
    is_waiting: bool,
    reservation: ResponseReservation,
}

impl Entry {
    /// Moves the request to these accounts at this weight, or to the reserve if one is full.
    fn try_charge(&mut self, accounts: Vec<Account>, weight: usize) -> Result<()> {
        let usage = self.usage.clone();
        let mut balances = usage.balances.lock();
        balances.reweigh(&self.accounts, self.weight, 0);
        let fits = |accounts: &[Account]| usage.check(&balances, accounts, weight);
        let chosen = fits(&accounts).map(|()| accounts).or_else(|busy| {
            let has_room = !self.reserve.is_empty() && fits(&self.reserve).is_ok();
            if has_room { Ok(self.reserve.clone()) } else { Err(busy) }
        });
        let held = chosen.map(|accounts| (self.accounts, self.weight) = (accounts, weight));
        balances.reweigh(&self.accounts, 0, self.weight);
        held
    }

    fn reweigh(&mut self, weight: usize) {
        self.usage.balances.lock().reweigh(&self.accounts, self.weight, weight);
        self.weight = weight;
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.reweigh(0);
    }
}

impl MemoryPermit {
    fn open(
        usage: &Arc<MemoryAccounts>,
        usual: Vec<Account>,
        reserve: Vec<Account>,
    ) -> Result<Self> {
        let (usage, reservation) = (usage.clone(), ResponseReservation::default());
        let mut entry = Entry {
            usage,
            accounts: Vec::new(),
            usual: usual.clone(),
            reserve,
            weight: 0,
            is_waiting: false,
            reservation,
        };
        entry.try_charge(usual, REQUEST)?;
        Ok(Self(Arc::new(Mutex::new(entry))))
    }

    /// Reserves more bytes for what the request is about to load, or refuses as `BUSY`.
    pub fn try_add(&self, weight: usize) -> Result<()> {
        let mut entry = self.0.lock();
        let (accounts, weight) = (entry.usual.clone(), entry.weight + weight);
        entry.try_charge(accounts, weight)
    }

    /// Counts bytes that the request has loaded already, and so can no longer be refused.
    pub fn add(&self, weight: usize) {
        let mut entry = self.0.lock();
        let weight = entry.weight + weight;
        entry.reweigh(weight);
    }

    /// Counts the request against a connector's account too, so that calls which pile up at one
    /// slow connector leave memory for the others.
    pub(crate) fn count_against(&self, connector: ConnectorId) -> Result<()> {
        let (mut entry, account) = (self.0.lock(), Account::Connector(connector));
        if !entry.usual.contains(&account) {
            let (accounts, weight) = ([&entry.usual[..], &[account]].concat(), entry.weight);
            entry.try_charge(accounts, weight)?;
            entry.usual.push(account);
        }
        Ok(())
    }

    /// Lowers the weight of a request that from now on only waits, for a held call or for notices.
    pub(crate) fn begin_waiting(&self) {
        let mut entry = self.0.lock();
        if !std::mem::replace(&mut entry.is_waiting, true) {
            let weight = entry.weight / LIGHTER_WHEN_WAITING;
            entry.reweigh(weight);
        }
    }

    /// Returns the request's reservation in the response budget.
    pub(crate) fn reservation(&self) -> ResponseReservation {
        self.0.lock().reservation.clone()
    }
}

impl Admission {
    /// Admits a signed-in person's request, or refuses it as `BUSY`.
    pub fn permit_for_person(&self, tenant: TenantId, user: UserId) -> Result<MemoryPermit> {
        self.permit_of(
            vec![Account::User(user), Account::People],
            reserve(tenant, Account::User(user), Account::UserReserve(user)),
        )
    }

    /// Admits a request from someone who has not signed in, or refuses it as `BUSY`.
    pub fn permit_for_stranger(&self) -> Result<MemoryPermit> {
        self.permit_of(vec![Account::Strangers], Vec::new())
    }

    /// Admits an event that is posted to a trigger, or refuses it as `BUSY`.
    pub fn permit_for_sender(&self) -> Result<MemoryPermit> {
        self.permit_of(vec![Account::Senders], Vec::new())
    }

    /// Admits an agent's request, or refuses it as `BUSY`.
    pub(crate) fn permit_for_agent(&self, tenant: TenantId, agent: Quota) -> Result<MemoryPermit> {
        self.permit_of(
            vec![Account::Agent(agent), Account::Agents],
            reserve(tenant, Account::Agent(agent), Account::AgentReserve(agent)),
        )
    }

    fn permit_of(&self, usual: Vec<Account>, reserve: Vec<Account>) -> Result<MemoryPermit> {
        MemoryPermit::open(&self.usage, usual, reserve)
    }
}

/// Lists the reserve's accounts. They include the sender's own, so that one who has filled that
/// cannot use the reserve.
fn reserve(tenant: TenantId, own: Account, own_reserve: Account) -> Vec<Account> {
    vec![own, own_reserve, Account::TenantReserve(tenant), Account::Reserve]
}
