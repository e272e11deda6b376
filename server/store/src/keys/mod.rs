//! The secret key: where it is kept, what it seals, and how it is rotated.

pub(crate) mod key_file;
pub(crate) mod key_lock;
pub(crate) mod keyring;
pub(crate) mod payload;
pub(crate) mod random;
pub(crate) mod reseal;
pub(crate) mod rotation;
pub(crate) mod secret_key;
