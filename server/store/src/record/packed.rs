//! Ids and digests in base64, which is a third shorter than their usual hexadecimal. It is for the
//! columns of `calls` that no query looks into.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use bawwab_model::{AccountId, ConnectionId, GrantId, TokenId};
use sqlx::error::BoxDynError;

use crate::mapping::column::{Stored, stored};

/// A value that is written in base64. Rows that have its usual form are read too.
#[derive(Clone, Copy)]
pub(super) struct Packed<T>(pub T);

stored!(String, |id| BASE64_URL_SAFE_NO_PAD.encode(id.0.to_bytes()), |text| {
    Ok(Self(unpack::<16>(&text).map_or_else(|| text.parse(), |bytes| Ok(bytes.into()))?))
}; Packed<AccountId>, Packed<ConnectionId>, Packed<GrantId>, Packed<TokenId>);

/// A SHA-256 digest.
impl Stored for Packed<String> {
    type Raw = String;

    fn to_raw(&self) -> String {
        let mut digest = [0; 32];
        match hex::decode_to_slice(&self.0, &mut digest) {
            Ok(()) => BASE64_URL_SAFE_NO_PAD.encode(digest),
            Err(_) => self.0.clone(),
        }
    }

    fn from_raw(text: String) -> Result<Self, BoxDynError> {
        Ok(Self(unpack::<32>(&text).map_or(text, hex::encode)))
    }
}

fn unpack<const N: usize>(text: &str) -> Option<[u8; N]> {
    BASE64_URL_SAFE_NO_PAD.decode(text).ok()?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_read_back_from_its_short_form_and_from_its_usual_one() {
        let (id, digest) = (GrantId::generate(), "7e".repeat(32));
        let (short_id, short_digest) = (Packed(id).to_raw(), Packed(digest.clone()).to_raw());
        assert_eq!((short_id.len(), short_digest.len()), (22, 43));
        for text in [short_id, id.to_string()] {
            assert_eq!(Packed::<GrantId>::from_raw(text).unwrap().0, id);
        }
        for text in [short_digest, digest.clone()] {
            assert_eq!(Packed::<String>::from_raw(text).unwrap().0, digest);
        }
        assert!(Packed::<GrantId>::from_raw(TokenId::generate().to_string()).is_err());
    }
}
