//! Replacing the secret key, in three steps. Running instances need a moment to follow each. The
//! old key and the new both open the data until the last step commits, so stopping anywhere loses
//! nothing.

use bawwab_model::{Actor, AuditEntry};
use secrecy::SecretString;
use serde_json::json;

use super::{key_lock::Locks, secret_key::SecretKey};
use crate::{Column, Durability, Error, Filter, OpenError, Result, Store, database::Access};

const ACTION: &str = "secret_key.rotate";

/// Why the secret key could not be rotated.
#[derive(Debug, thiserror::Error)]
pub enum RotationError {
    #[error(
        "the key comes from BAWWAB_SECRET_KEY, which Bawwab cannot change; make a new one with `openssl rand -hex 32`, keep it safe, and give it in BAWWAB_NEW_SECRET_KEY"
    )]
    NewKeyNeeded,
    #[error("BAWWAB_NEW_SECRET_KEY must be 64 hexadecimal digits")]
    NewKeyMalformed,
    #[error("BAWWAB_NEW_SECRET_KEY is a key that this data has had already")]
    NewKeyUsed,
    #[error("a rotation to another key has begun meanwhile")]
    Overtaken,
    #[error(transparent)]
    Open(#[from] OpenError),
    #[error(transparent)]
    Store(#[from] Error),
}

/// A rotation that has begun. Instances can learn the new key, and still seal values under the old
/// one. The audit chains' heads are sealed under the new one already.
pub struct Rotation<'a> {
    store: &'a Store,
    new: SecretKey,
    old_id: String,
}

/// A rotation whose new key is current. Instances seal under it once they have followed.
pub struct Switched<'a>(Rotation<'a>);

/// A finished rotation: the two keys' ids, and how many values were sealed again.
#[derive(Debug)]
pub struct Rotated {
    pub old_id: String,
    pub new_id: String,
    pub resealed: u64,
}

impl Store {
    /// Begins a rotation to the key `given`, or else to a new random one. It resumes an unfinished
    /// rotation, unless that is to a different key from the one given.
    pub async fn begin_rotation(
        &self,
        given: Option<&SecretString>,
    ) -> Result<Rotation<'_>, RotationError> {
        let has_file = self.location.secret_key.is_none();
        let given = match given {
            Some(text) => Some(SecretKey::parse(text).ok_or(RotationError::NewKeyMalformed)?),
            None if has_file => None,
            None => return Err(RotationError::NewKeyNeeded),
        };
        let mut turn = self.rotation_turn().await?;
        let (locks, keys) = (Locks::read(&mut turn).await?, self.keyring.keys());
        let checks = locks.checks();
        let unfinished = (checks.len() > 1).then(|| keys.newest().clone());
        let new = given.or(unfinished.clone()).map_or_else(SecretKey::generate, Ok)?;
        if unfinished.as_ref() != Some(&new) {
            if keys.all().any(|key| *key == new) {
                return Err(RotationError::NewKeyUsed);
            }
            for (tenant, _) in self.tenant_names().await? {
                let head = self.lock_head(&mut turn, tenant).await?;
                head.save(&mut turn, tenant, &new).await?;
            }
            locks.add(&mut turn, &keys, &new).await?;
        }
        turn.commit().await?;

        let old = keys.all().find(|key| checks.contains(&key.check)).unwrap_or(&keys.current);
        let rotation = Rotation { store: self, new, old_id: old.id.clone() };
        if has_file {
            let turn = rotation.turn().await?;
            self.location.replace_key(&rotation.new)?;
            turn.commit().await?;
        }
        Ok(rotation)
    }

    /// Until this transaction ends, nobody else changes the keys, and the keyring has them all.
    async fn rotation_turn(&self) -> Result<Access> {
        let mut write = self.database.write(Durability::Synced).await?;
        write.run("UPDATE installation SET id = 1", vec![]).await?;
        self.follow_keys().await?;
        Ok(write)
    }
}

impl<'a> Rotation<'a> {
    /// Makes the new key the one that values are sealed under.
    pub async fn switch(self) -> Result<Switched<'a>, RotationError> {
        self.step("UPDATE key_locks SET is_current = CASE WHEN key_check = $1 THEN 1 ELSE 0 END")
            .await?;
        Ok(Switched(self))
    }

    async fn step(&self, sql: &str) -> Result<(), RotationError> {
        let mut turn = self.turn().await?;
        turn.run(sql, vec![self.new.check.cell()]).await?;
        turn.commit().await?;
        Ok(self.store.follow_keys().await?)
    }

    async fn turn(&self) -> Result<Access, RotationError> {
        let turn = self.store.rotation_turn().await?;
        let is_ours = *self.store.keyring.keys().newest() == self.new;
        if is_ours { Ok(turn) } else { Err(RotationError::Overtaken) }
    }

    /// Audits the rotation once in each tenant's log, however often it is resumed.
    async fn audit(&self) -> Result<()> {
        let written = Filter::by("target", &self.new.id).and("action", &ACTION.to_owned());
        for tenant in self.store.tenants().await? {
            let mut change = self.store.change(tenant.tenant_id, Actor::Operator).await?;
            if change.count::<AuditEntry>(written.clone()).await? == 0 {
                let [before, after] =
                    [&self.old_id, &self.new.id].map(|id| Some(json!({"key_id": id})));
                change.audit(ACTION, &self.new.id, before, after).await?;
            }
            change.commit().await?;
        }
        Ok(())
    }
}

impl Switched<'_> {
    /// Puts every sealed value under the new key, then shuts the old key out.
    pub async fn finish(self) -> Result<Rotated, RotationError> {
        let Self(rotation) = self;
        let resealed = rotation.store.reseal_all().await?;
        rotation.audit().await?;
        rotation.step("DELETE FROM key_locks WHERE key_check <> $1").await?;
        Ok(Rotated { old_id: rotation.old_id, new_id: rotation.new.id, resealed })
    }
}
