//! How instances signal to each other: PostgreSQL's `LISTEN` and `NOTIFY`. SQLite has nothing like
//! it. A signal can be lost, so it only makes an instance look sooner, or asks for something that
//! is best effort.

use std::{convert::Infallible, io, sync::Arc, time::Duration};

use sqlx::{
    Executor,
    postgres::{PgListener, PgPoolOptions},
};
use tokio::time::{sleep, timeout};

use super::Access;
use crate::{Change, Column, Durability, Result, Store, driver::postgres_options};

const CHANNEL: &str = "bawwab";
/// PostgreSQL takes none of this many bytes or more.
const LONGEST_PAYLOAD: usize = 8000;
const PATIENCE: Duration = Duration::from_secs(10);
const REST: Duration = Duration::from_secs(1);

/// What one instance tells the others.
#[derive(Debug, PartialEq)]
pub enum Signal {
    /// A version has risen, or a held call has ended.
    Changed,
    /// An agent no longer wants the call that this names.
    Cancelled(String),
}

#[derive(Clone)]
pub(crate) struct Channel {
    postgres_url: Option<Arc<str>>,
}

impl Channel {
    pub fn at(url: &str) -> Self {
        Self { postgres_url: (!url.starts_with("sqlite:")).then(|| url.into()) }
    }

    fn is_open(&self) -> bool {
        self.postgres_url.is_some()
    }
}

impl Change {
    /// Sends [`Signal::Changed`] to every instance when this change commits. On SQLite it does
    /// nothing.
    pub async fn signal(&mut self) -> Result<()> {
        if self.channel.is_open() {
            notify(&mut self.access, String::new()).await?;
        }
        Ok(())
    }
}

impl Store {
    /// Asks every instance to cancel the named call. This is best effort, and on SQLite it does
    /// nothing.
    pub async fn signal_cancelled(&self, call: String) -> Result<()> {
        if !self.channel.is_open() || call.len() >= LONGEST_PAYLOAD {
            return Ok(());
        }
        let mut write = self.database.write(Durability::Committed).await?;
        notify(&mut write, call).await?;
        write.commit().await
    }

    /// Passes on each signal, this instance's own too. On SQLite it ends at once, and otherwise
    /// never.
    pub async fn listen(&self, hear: &(dyn Fn(Signal) + Sync)) {
        let Some(url) = &self.channel.postgres_url else { return };
        loop {
            let Err(error) = listen_until_broken(url, hear).await;
            tracing::warn!(%error, "cannot listen to the other instances");
            sleep(REST).await;
        }
    }
}

async fn notify(access: &mut Access, payload: String) -> Result<()> {
    let sql = format!("SELECT 1 FROM pg_notify('{CHANNEL}', $1)");
    access.run(sql, vec![payload.cell()]).await.map(drop)
}

async fn listen_until_broken(
    url: &str,
    hear: &(dyn Fn(Signal) + Sync),
) -> sqlx::Result<Infallible> {
    let pool = PgPoolOptions::new().max_connections(1).max_lifetime(None).idle_timeout(None);
    let mut listener =
        PgListener::connect_with(&pool.connect_with(postgres_options(url)?).await?).await?;
    timeout(PATIENCE, listener.listen(CHANNEL)).await.map_err(io::Error::from)??;
    loop {
        let Ok(heard) = timeout(PATIENCE, listener.recv()).await else {
            // A connection that leads nowhere is as quiet as one with nothing to tell.
            timeout(PATIENCE, listener.execute("SELECT 1")).await.map_err(io::Error::from)??;
            continue;
        };
        let notification = heard?;
        hear(match notification.payload() {
            "" => Signal::Changed,
            call => Signal::Cancelled(call.to_owned()),
        });
    }
}
