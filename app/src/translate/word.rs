//! The API's words, such as a status or an error's code, as people read them.

use bawwab_model::*;

use super::t;

pub trait Word: Copy {
    fn key(self) -> String;
}

pub fn word(word: impl Word) -> String {
    t!(word.key())
}

macro_rules! words {
    ($($kind:ty => $prefix:literal,)*) => {
        $(impl Word for $kind {
            fn key(self) -> String {
                let name = serde_json::json!(self);
                format!("{}{}", $prefix, name.as_str().unwrap_or_default().replace('.', "-"))
            }
        })*

        #[cfg(test)]
        pub fn keys() -> Vec<String> {
            use strum::IntoEnumIterator;
            [$(<$kind>::iter().map(Word::key).collect::<Vec<_>>()),*].concat()
        }
    };
}

words! {
    Code => "",
    AccountKind => "account-kind-",
    AccountStatus => "account-status-",
    AgentStatus => "agent-status-",
    ApprovalStatus => "approval-status-",
    AuthKind => "auth-",
    CatalogReason => "catalog-reason-",
    ConnectorStatus => "connector-status-",
    DeliveryStatus => "delivery-",
    DoorCheck => "check-",
    Driver => "driver-",
    Effect => "effect-",
    Event => "event-",
    ExecutionStatus => "execution-status-",
    Fault => "fault-",
    Flaw => "flaw-",
    Health => "health-",
    HiddenAs => "hidden-as-",
    HitlAction => "hitl-action-",
    HitlDefault => "hitl-default-",
    HttpAuthKind => "http-auth-",
    ImportOutcome => "import-outcome-",
    Language => "language-",
    Level => "level-",
    LifecycleAction => "lifecycle-",
    NamedBy => "named-by-",
    NodeKind => "node-kind-",
    Obstacle => "obstacle-",
    OnTimeout => "on-timeout-",
    RecordedOutcome => "call-outcome-",
    ReviewFlag => "flag-",
    WarningCode => "mistake-",
    WarningKind => "warning-",
    RiskTier => "risk-",
    Ruling => "ruling-",
    SignatureScheme => "trigger-scheme-",
    Source => "source-",
    StandingStatus => "standing-status-",
    StepType => "step-",
    StreamFormat => "stream-format-",
    SuggestionKind => "suggestion-",
    TlsMode => "tls-",
    ToolPolicy => "policy-",
    UserStatus => "user-status-",
    Verdict => "verdict-",
    WebhookFormat => "webhook-format-",
}
