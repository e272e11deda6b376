//! `bawwab keys rotate`: the steps of a rotation, with time between them for running instances.

use std::time::Duration;

use anstream::println;
use anyhow::Result;
use bawwab_store::{Purpose, Rotated, Store};
use tokio::time::sleep;

use crate::data::{Data, secret_variable};

/// An instance looks at the keys every second.
const TIME_TO_FOLLOW: Duration = Duration::from_secs(3);

pub async fn rotate_keys(data: Data) -> Result<()> {
    let location = data.location();
    let store = data.open(Purpose::Maintain).await?;
    let rotated = rotate(&store).await;
    store.close().await;
    let Rotated { old_id, new_id, resealed } = rotated?;

    println!("The key {new_id} has replaced {old_id}. Values moved to it: {resealed}.");
    if location.secret_key.is_some() {
        println!("Set BAWWAB_SECRET_KEY to the new key on every instance, before it next starts.");
        println!("Keep the old key for as long as you keep the backups made until now.");
    } else {
        let (new, old) = (location.key_file(), location.retired_key_file(&old_id));
        println!("The new key is in {}. Back it up now.", new.display());
        println!(
            "Give it to every instance with a key of its own, before that instance next starts."
        );
        println!("Backups made until now need the old key, which is in {}.", old.display());
        println!("Move that file to where you keep keys, and delete it with the last of them.");
    }
    Ok(())
}

async fn rotate(store: &Store) -> Result<Rotated> {
    let given = secret_variable("BAWWAB_NEW_SECRET_KEY");
    let rotation = store.begin_rotation(given.as_ref()).await?;
    tracing::info!("waiting for running instances to learn the new key");
    sleep(TIME_TO_FOLLOW).await;
    let switched = rotation.switch().await?;
    tracing::info!("waiting for running instances to use the new key");
    sleep(TIME_TO_FOLLOW).await;
    Ok(switched.finish().await?)
}
