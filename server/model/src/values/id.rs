//! Ids: a prefix that names the kind, then a UUIDv7, so that they sort by age.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize, Serializer};
use utoipa::ToSchema;
use uuid::{Uuid, fmt::Simple};

use crate::Flaw;

macro_rules! ids {
    ($($name:ident $prefix:literal,)*) => {$(
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Deserialize, ToSchema)]
        #[serde(try_from = "String")]
        #[schema(value_type = String, description = concat!("An id that starts with `", $prefix, "`."))]
        pub struct $name(Uuid);

        impl $name {
            /// Makes a new id, which sorts after those that this process made before.
            pub fn generate() -> Self {
                Self(Uuid::now_v7())
            }

            /// Returns the id as bytes, which sort as it does.
            pub fn to_bytes(self) -> [u8; 16] {
                self.0.into_bytes()
            }

            /// Lends its text, which is then never on the heap.
            fn with_text<T>(&self, read: impl FnOnce(&str) -> T) -> T {
                let mut text = [0; $prefix.len() + Simple::LENGTH];
                let (prefix, digits) = text.split_at_mut($prefix.len());
                prefix.copy_from_slice($prefix.as_bytes());
                self.0.simple().encode_lower(digits);
                read(str::from_utf8(&text).unwrap_or_default())
            }
        }

        impl From<[u8; 16]> for $name {
            fn from(bytes: [u8; 16]) -> Self {
                Self(Uuid::from_bytes(bytes))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.with_text(|text| f.write_str(text))
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                self.with_text(|text| serializer.serialize_str(text))
            }
        }

        impl FromStr for $name {
            type Err = Flaw;

            fn from_str(text: &str) -> Result<Self, Flaw> {
                let digits = text.trim().strip_prefix($prefix).ok_or(Flaw::NotAnId)?;
                digits.parse().map(Self).map_err(|_| Flaw::NotAnId)
            }
        }

        crate::values::text::as_string!($name);
    )*};
}

ids! {
    AccountId "acc_",
    AgentId "agt_",
    ApiKeyId "key_",
    ApprovalId "apr_",
    ApprovalPolicyId "pol_",
    AuditId "aud_",
    CallId "cal_",
    ClientId "cli_",
    ConnectionId "cxn_",
    ConnectorId "con_",
    DeliveryId "msg_",
    EmailId "eml_",
    EngagementId "eng_",
    ExecutionId "exe_",
    GrantId "grt_",
    GroupId "grp_",
    HttpCredentialId "hcr_",
    LogId "log_",
    NodeId "org_",
    OpenCallId "opc_",
    ProjectId "prj_",
    QuestionId "scq_",
    RunId "run_",
    SecretId "sec_",
    SimulationId "sim_",
    StandingApprovalId "sta_",
    StepId "stp_",
    StopId "sto_",
    StreamId "str_",
    TenantId "ten_",
    TokenId "tok_",
    ToolId "tol_",
    TriggerId "trg_",
    UserId "usr_",
    WebhookId "whk_",
    WorkflowId "wfl_",
}

impl CallId {
    /// Returns the id of the call's span in a trace, which is the random end of its own.
    pub fn span_id(self) -> u64 {
        self.0.as_u64_pair().1
    }

    /// Returns the ids of the call's first step and of its result's, which need not be stored.
    pub fn step_ids(self) -> (StepId, StepId) {
        (StepId(self.0), StepId(Uuid::from_u128(self.0.as_u128().wrapping_add(1))))
    }
}

impl From<StepId> for CallId {
    fn from(first_step: StepId) -> Self {
        Self(first_step.0)
    }
}

impl From<ApprovalId> for CallId {
    fn from(approval: ApprovalId) -> Self {
        Self(approval.0)
    }
}
