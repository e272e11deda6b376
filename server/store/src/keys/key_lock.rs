//! Which secret keys open the data, and how a running instance hears that they have changed.

use super::{
    keyring::Keys,
    secret_key::{SecretKey, key_id},
};
use crate::{Column, Error, Result, Store, database::Access, driver::Row};

/// Stands in `installation.key_check` once the keys' check values are in `key_locks`.
const ROTATED: &str = "";

struct Lock {
    key_check: String,
    /// `None` while the data has had only this key.
    locked_keys: Option<String>,
    is_current: bool,
}

impl Lock {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            key_check: Column::read(row, "key_check")?,
            locked_keys: Column::read(row, "locked_keys")?,
            is_current: Column::read(row, "is_current")?,
        })
    }
}

/// One for each key that opens the data. There are several only during a rotation.
pub(crate) struct Locks(Vec<Lock>);

impl Locks {
    /// Also reads data that has not been migrated.
    pub async fn read(access: &mut Access) -> Result<Self> {
        let first = access.value::<String>("SELECT key_check AS value FROM installation", vec![]);
        if let Some(key_check) = first.await?.filter(|check| check != ROTATED) {
            return Ok(Self(vec![Lock { key_check, locked_keys: None, is_current: true }]));
        }
        let sql = "SELECT key_check, locked_keys, is_current FROM key_locks";
        let rows = access.fetch(sql, vec![]).await?;
        Ok(Self(rows.iter().map(Lock::from_row).collect::<Result<_>>()?))
    }

    pub fn checks(&self) -> Vec<String> {
        self.0.iter().map(|lock| lock.key_check.clone()).collect()
    }

    pub fn open(&self, key: &SecretKey) -> Option<Keys> {
        let own = self.0.iter().find(|lock| lock.key_check == key.check)?;
        let Some(locked) = &own.locked_keys else { return Some(Keys::only(key.clone())) };
        let current = self.0.iter().find(|lock| lock.is_current)?;
        let mut retired = key.unlock(locked)?;
        let place = retired.iter().position(|key| key.check == current.key_check)?;
        let mut later = retired.split_off(place).into_iter();
        Some(Keys { retired, current: later.next()?, coming: later.collect() })
    }

    /// Lets `new` open the data too, and lets whoever opens it now learn `new`.
    pub async fn add(&self, write: &mut Access, keys: &Keys, new: &SecretKey) -> Result<()> {
        let all: Vec<SecretKey> = keys.all().chain([new]).cloned().collect();
        let checks = self.checks();
        write
            .run("UPDATE installation SET key_check = $1", vec![ROTATED.to_owned().cell()])
            .await?;
        write.run("DELETE FROM key_locks", vec![]).await?;
        for key in all.iter().filter(|key| *key == new || checks.contains(&key.check)) {
            let cells =
                vec![key.check.cell(), key.lock(&all)?.cell(), (*key == keys.current).cell()];
            write.run("INSERT INTO key_locks VALUES ($1, $2, $3)", cells).await?;
        }
        Ok(())
    }
}

/// Names the keys that have these check values, for a message.
pub(crate) fn key_ids(checks: &[String]) -> String {
    checks.iter().map(|check| key_id(check)).collect::<Vec<_>>().join(" or ")
}

impl Store {
    /// Learns the keys of a rotation that another process is making. An instance that missed all of
    /// one finds the new key only where the operator puts it.
    pub async fn follow_keys(&self) -> Result<()> {
        self.follow_keys_in(&mut self.database.read()).await
    }

    pub(crate) async fn follow_keys_in(&self, access: &mut Access) -> Result<()> {
        let known = self.keyring.keys();
        let locks = Locks::read(access).await?;
        let keys = locks.open(known.newest()).or_else(|| locks.open(&self.location.key().ok()?));
        self.keyring.learn(keys.ok_or(Error::KeyReplaced)?);
        Ok(())
    }
}
