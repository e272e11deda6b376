//! The door that every call passes, and the operations that change what it allows.
//!
//! The modules are listed in layers: each uses only those above it. To follow a call, start at
//! [`Door::call`].
//!
//! An operation's arguments say who may ask for it: an [`Admin`], any [`Person`], or an agent's
//! [`Caller`]. It returns a REST body or a [`Problem`](bawwab_model::Problem).

mod result;

mod runtime;

mod admission;

mod precondition;

mod dialog;

mod identity;

mod config;

mod auth;
mod outbox;
mod record;

mod upstream;

mod approvals;

mod door;

mod workflows;

pub mod admin;

mod simulations;

mod sign_in;

pub mod own;

mod authorization;

mod gateway;

mod monitor;
mod timers;

pub use bawwab_connectors::{ByteStream, CallContext, Egress, GitRequest, Progress, SignedEvent};
pub use bawwab_policy::builtin::is_repeatable;

pub use self::{
    admission::{Admission, capacity::MemoryPermit},
    approvals::{Approvals, wait::HeldCall},
    auth::Auth,
    authorization::{
        AuthorizationServer,
        client::ClientLogin,
        grant::{JWT_BEARER, TokenRequest, TokenResponse},
    },
    config::ConfigService,
    dialog::Dialog,
    door::{
        Door,
        git::AdmittedGit,
        open_calls::{OpenCallReport, Round, Turn},
        subscriber::{MOST_SUBSCRIPTIONS, Resource, Subscriber},
        watch::Notice,
    },
    gateway::{Gateway, Options, Services},
    identity::{Admin, Caller, Identity, InPerson, Person, Provisioner},
    outbox::Outbox,
    precondition::Precondition,
    record::{Record, outcome::CallOutcome, proof::LOG_KEYS_PATH},
    result::Result,
    runtime::{Runtime, metrics::milliseconds},
    sign_in::{SignInService, attempt::TIME_TO_SIGN_ON, session::SignedIn},
    simulations::Simulations,
    upstream::Upstream,
    workflows::Workflows,
};
