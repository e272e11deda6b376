//! What a person manages for themselves: their accounts, their clients and their tokens. Each
//! operation is a plain function that takes an [`InPerson`](crate::InPerson).

mod accounts;
pub(crate) mod agents;
pub(crate) mod tokens;

pub use self::{
    accounts::{
        begin_account_oauth, finish_account_oauth, get_account, list_accounts, remove_account,
        set_account,
    },
    agents::own_access,
    tokens::{OwnTokens, create_token, list_tokens, revoke_token},
};
