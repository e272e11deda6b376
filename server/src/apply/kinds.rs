//! The kinds of entry that a file has, and their fields. Reading a file, comparing it with a server
//! and exporting one all follow this table.

use std::collections::BTreeMap;

use bawwab_model::{ConnectorKind::*, *};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use strum::{EnumIter, IntoEnumIterator, IntoStaticStr};

use super::field::{
    Field, Form, Sent, defaulted, get, optional, plain, reference, required, sealed, typed,
};

/// A kind of entry. Each refers only to those before it, and is removed before them.
#[derive(Clone, Copy, PartialEq, Eq, Hash, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    Users,
    OrgNodes,
    Secrets,
    HttpCredentials,
    Connectors,
    Connections,
    Agents,
    OauthClients,
    Settings,
    ApprovalPolicies,
    Grants,
    Projects,
    Engagements,
    Workflows,
    Triggers,
    Webhooks,
    Streams,
    SignOn,
}

/// What becomes of the tools that a connector's entry does not name, at its first review.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum OtherTools {
    #[default]
    Suggested,
    Withheld,
}

const NAME: Field = required::<Name>("name").key();
const AGENT: Field = reference("agent", "agent_id", Kind::Agents);
const NODE: Field = reference("node", "node_id", Kind::OrgNodes);
const ENABLED: Field = plain::<bool>("enabled").or(|| json!(true));
const PATTERN: Field = required::<Pattern>("tool_pattern").key();
const SOURCE: Field = optional::<Source>("source").key();
const ROLE: Field = optional::<Role>("role").key();
/// Stands in place of the value of something that has a secret of its own.
const VAULT: Field = plain::<VaultReference>("vault").sent(Sent::Apart);
const OVER_HTTP: &[ConnectorKind] = &[Mcp, A2a, Openapi];

const USERS: &[Field] = &[
    required::<Email>("email").key(),
    plain::<Name>("name"),
    required::<Roles>("roles"),
    plain::<UserStatus>("status").or(|| json!(UserStatus::Active)).sent(Sent::OnlyAfterCreation),
];

const ORG_NODES: &[Field] = &[
    NAME,
    required::<NodeKind>("kind").fixed(),
    reference("parent", "parent_id", Kind::OrgNodes),
    defaulted::<Vec<HitlRule>>("hitl_rules"),
];

const SECRETS: &[Field] = &[
    required::<SecretName>("name").key().sent(Sent::Apart),
    sealed("value"),
    plain::<VaultReference>("vault"),
];

const HTTP_CREDENTIALS: &[Field] = &[
    NAME,
    required::<HttpAuthKind>("kind").fixed(),
    required::<BaseUrl>("base_url"),
    optional::<AuthHeader>("auth_header").fixed(),
    optional::<AuthPrefix>("auth_prefix").fixed(),
    sealed("credentials").required(),
    VAULT,
];

const CONNECTORS: &[Field] = &[
    required::<Slug>("slug").key(),
    plain::<ConnectorKind>("kind").or(|| json!(Mcp)).sent(Sent::Apart),
    optional::<Slug>("catalog").only(&[Mcp]).sent(Sent::Apart),
    plain::<Name>("name"),
    plain::<ConnectorStatus>("status").or(|| json!(ConnectorStatus::Active)).sent(Sent::Apart),
    defaulted::<Transport>("transport").only(&[Mcp]).fixed(),
    required::<Endpoint>("endpoint").only(&[Mcp]).embedding(),
    required::<Address>("card_url").only(&[A2a]).embedding(),
    required::<BaseUrl>("base_url").only(&[Openapi]).embedding(),
    plain::<Address>("spec_url").only(&[Openapi]).embedding(),
    plain::<String>("spec").only(&[Openapi]),
    reference("http_credential", "http_credential_id", Kind::HttpCredentials).only(&[Openapi]),
    required::<AuthKind>("auth_kind").only(&[Mcp, A2a]),
    plain::<AuthKind>("auth_kind").only(&[Openapi]),
    optional::<AuthHeader>("auth_header").only(OVER_HTTP),
    optional::<AuthPrefix>("auth_prefix").only(OVER_HTTP),
    defaulted::<AccountKind>("account").only(&[Mcp, Openapi]),
    defaulted::<BTreeMap<String, String>>("headers").only(&[Mcp]).embedding(),
    optional::<SecretName>("default_secret").only(&[Mcp]),
    optional::<ScopeSettings>("scope").only(&[Mcp]),
    optional::<GitSettings>("git").only(&[Mcp]),
    optional::<Name>("check_operation").only(&[Openapi]),
    required::<Driver>("driver").only(&[Database]),
    required::<HostName>("host").only(&[Database]),
    plain::<Port>("port").only(&[Database]),
    required::<Name>("database").only(&[Database]),
    defaulted::<TlsMode>("tls").only(&[Database]),
    required::<Vec<Name>>("allowed_schemas").only(&[Database]),
    defaulted::<Vec<Name>>("allowed_tables").only(&[Database]),
    defaulted::<Vec<Name>>("allowed_functions").only(&[Database]),
    defaulted::<MaxRows>("max_rows").only(&[Database]),
    defaulted::<StatementTimeoutMs>("statement_timeout_ms").only(&[Database]),
    defaulted::<TimeoutSeconds>("timeout_seconds"),
    defaulted::<ConcurrentCalls>("max_concurrent_calls"),
    defaulted::<OtherTools>("other_tools").sent(Sent::Apart),
    plain::<BTreeMap<String, JsonObject>>("tools").sent(Sent::Apart),
];

/// The fields of one of a connector's `tools`.
pub const TOOL: &[Field] = &[
    plain::<ToolPolicy>("policy"),
    defaulted::<bool>("unscoped"),
    optional::<JsonObject>("limits"),
    defaulted::<Vec<Name>>("redact"),
    defaulted::<bool>("allow_credentials"),
    defaulted::<bool>("mask_credentials"),
    plain::<String>("fingerprint"),
];

const CONNECTIONS: &[Field] = &[
    reference("connector", "connector_id", Kind::Connectors).required().key(),
    defaulted::<bool>("automatic").key().sent(Sent::Apart),
    optional::<Name>("label").key(),
    NODE.key(),
    ENABLED,
    plain::<SecretName>("secret"),
    sealed("credentials"),
];

const AGENTS: &[Field] = &[
    NAME,
    defaulted::<AgentStatus>("status"),
    optional::<People>("people"),
    NODE,
    reference("supervisor", "supervisor_id", Kind::Users).without_default(),
    optional::<HoldSeconds>("hold_seconds"),
    optional::<CallsPerMinute>("calls_per_minute"),
    plain::<Vec<Slug>>("uses").sent(Sent::Apart),
    defaulted::<ManifestTools>("tools").sent(Sent::Apart),
    defaulted::<Hitl>("hitl").sent(Sent::Apart),
];

const OAUTH_CLIENTS: &[Field] = &[
    NAME,
    defaulted::<Vec<String>>("redirect_uris"),
    defaulted::<bool>("confidential").fixed(),
    AGENT,
];

const SETTINGS: &[Field] = &[
    plain::<Name>("name"),
    defaulted::<bool>("two_person_review"),
    defaulted::<Vec<HitlRule>>("hitl_rules"),
    optional::<RetentionDays>("retention_days"),
    optional::<Vec<String>>("allowed_clients").of_form(Form::Clients),
    defaulted::<bool>("arguments_in_email"),
    optional::<Role>("auditor_role"),
];

const APPROVAL_POLICIES: &[Field] = &[
    AGENT.key(),
    NODE.key(),
    PATTERN,
    SOURCE,
    ROLE,
    defaulted::<Vec<Condition>>("when").key().compared(untyped_conditions),
    defaulted::<bool>("confirm_by_requester").key(),
    defaulted::<RiskTier>("risk_tier"),
    defaulted::<Quorum>("min_approvers"),
    optional::<Role>("approver_role"),
    optional::<SlaSeconds>("sla_seconds"),
    optional::<Role>("escalate_to_role"),
];

const GRANTS: &[Field] = &[
    AGENT.key(),
    NODE.key(),
    PATTERN,
    SOURCE,
    ROLE,
    required::<Effect>("effect"),
    reference("connection", "connection_id", Kind::Connections),
    defaulted::<bool>("yields_to_denies"),
];

const PROJECTS: &[Field] = &[NAME, reference("lead", "lead_id", Kind::Users).without_default()];

const ENGAGEMENTS: &[Field] = &[
    reference("project", "project_id", Kind::Projects).required().key().sent(Sent::Apart),
    AGENT.required().key(),
    required::<Vec<JsonObject>>("connectors"),
];

/// The fields of one of an engagement's `connectors`.
pub const ENGAGED: &[Field] = &[required::<Slug>("slug"), plain::<Vec<Name>>("scope")];

const WORKFLOWS: &[Field] = &[
    NAME,
    AGENT.required(),
    reference("project", "project_id", Kind::Projects),
    defaulted::<Vec<WorkflowNode>>("nodes").of_form(Form::Steps),
];

const TRIGGERS: &[Field] = &[
    reference("workflow", "workflow_id", Kind::Workflows).required().key(),
    NAME,
    defaulted::<SignatureScheme>("scheme").fixed(),
    ENABLED,
    sealed("signing_secret").sent(Sent::OnlyAfterCreation),
];

const WEBHOOKS: &[Field] = &[
    optional::<Name>("name").key(),
    sealed("url").required(),
    plain::<Vec<Event>>("events").or(|| json!(Event::choices())),
    defaulted::<Vec<Role>>("roles"),
    defaulted::<bool>("include_arguments"),
    defaulted::<WebhookFormat>("format"),
    ENABLED,
];

const STREAMS: &[Field] = &[
    optional::<Name>("name").key(),
    sealed("url").required(),
    defaulted::<StreamFormat>("format").fixed(),
    plain::<Name>("auth_header"),
    sealed("auth_value"),
    defaulted::<bool>("include_payloads"),
    ENABLED.sent(Sent::OnlyAfterCreation),
];

const SIGN_ON: &[Field] = &[
    required::<BaseUrl>("issuer"),
    required::<Name>("client_id"),
    sealed("client_secret").required(),
    VAULT,
    plain::<Vec<Name>>("scopes").compared(without_openid),
    plain::<Name>("groups_claim").or(|| json!(bawwab_model::SignOn::GROUPS_CLAIM)),
    defaulted::<Vec<GroupRoles>>("group_roles"),
    defaulted::<Vec<HostName>>("domains"),
    plain::<bool>("passwords").or(|| json!(true)),
];

/// The server rewrites a condition's path, and gives its value the type of its argument.
fn untyped_conditions(when: &Value) -> Value {
    let untyped = |value: &Value| {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        decimal(&text).map_or(text, |number| number.to_string())
    };
    let conditions = serde_json::from_value::<Vec<Condition>>(when.clone()).unwrap_or_default();
    let conditions = conditions.into_iter().map(|Condition { argument, op, value }| {
        let keys = path_keys(&argument).into_iter();
        let keys = keys.map(|key| if key.parse::<usize>().is_ok() { "*".to_owned() } else { key });
        let values = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
        json!([Vec::from_iter(keys), op, Vec::from_iter(values.iter().map(untyped))])
    });
    conditions.collect()
}

/// The server always asks for `openid`.
fn without_openid(scopes: &Value) -> Value {
    scopes.as_array().into_iter().flatten().filter(|scope| *scope != "openid").cloned().collect()
}

impl Kind {
    /// Returns its noun in the audit log, its route, and its fields.
    fn row(self) -> (&'static str, &'static str, &'static [Field]) {
        match self {
            Self::Users => ("user", "/v1/users", USERS),
            Self::OrgNodes => ("org_node", "/v1/org-nodes", ORG_NODES),
            Self::Secrets => ("secret", "/v1/secrets", SECRETS),
            Self::HttpCredentials => ("http_credential", "/v1/http-credentials", HTTP_CREDENTIALS),
            Self::Connectors => ("connector", "/v1/integrations", CONNECTORS),
            Self::Connections => ("connection", "/v1/connections", CONNECTIONS),
            Self::Agents => ("agent", "/v1/agents", AGENTS),
            Self::OauthClients => ("oauth_client", "/v1/oauth-clients", OAUTH_CLIENTS),
            Self::Settings => ("settings", "/v1/settings", SETTINGS),
            Self::ApprovalPolicies => {
                ("approval_policy", "/v1/approval-policies", APPROVAL_POLICIES)
            }
            Self::Grants => ("grant", "/v1/tool-grants", GRANTS),
            Self::Projects => ("project", "/v1/projects", PROJECTS),
            Self::Engagements => ("engagement", "/engagements", ENGAGEMENTS),
            Self::Workflows => ("workflow", "/v1/workflows", WORKFLOWS),
            Self::Triggers => ("trigger", "/v1/triggers", TRIGGERS),
            Self::Webhooks => ("webhook", "/v1/webhooks", WEBHOOKS),
            Self::Streams => ("stream", "/v1/streams", STREAMS),
            Self::SignOn => ("sign_on", "/v1/sign-on", SIGN_ON),
        }
    }

    /// Its name in the file.
    pub fn section(self) -> &'static str {
        self.into()
    }

    pub fn noun(self) -> String {
        self.row().0.replace('_', " ")
    }

    /// Finds the kind that an audit entry's action is about.
    pub fn of_action(action: &str) -> Option<Self> {
        let (noun, _) = action.split_once('.')?;
        Self::iter().find(|kind| kind.row().0 == noun)
    }

    /// Its collection's route. That of engagements comes after a project's.
    pub fn route(self) -> &'static str {
        self.row().1
    }

    /// Whether a tenant has at most one, which the file gives as a table.
    pub fn is_single(self) -> bool {
        matches!(self, Self::Settings | Self::SignOn)
    }

    /// Whether several can have the same key, as two policies on one tool can.
    pub fn repeats(self) -> bool {
        matches!(self, Self::Grants | Self::ApprovalPolicies)
    }

    /// Lists the fields that this entry or row can have.
    pub fn fields(self, of: &JsonObject) -> impl Iterator<Item = &'static Field> + use<> {
        let kind = typed(of, "kind").unwrap_or(Mcp);
        self.row().2.iter().filter(move |it| it.only.is_empty() || it.only.contains(&kind))
    }

    pub fn field(self, of: &JsonObject, name: &str) -> Option<&'static Field> {
        self.fields(of).find(|field| field.name == name)
    }

    /// Returns what a new entry's fields are if it leaves them out.
    pub fn defaults(self, of: &JsonObject) -> JsonObject {
        self.fields(of).filter_map(|it| Some((it.name.to_owned(), it.default_value()?))).collect()
    }

    /// Returns what finds an entry: its one key field's value, or a table of several.
    pub fn key_of(self, fields: &JsonObject) -> Value {
        let keys: Vec<&Field> = self.fields(fields).filter(|field| field.is_key).collect();
        if let [only] = keys.as_slice() {
            return (only.compared)(get(fields, only.name));
        }
        // A connector has one automatic connection, whatever its label and its org unit are.
        let most = if get(fields, "automatic") == true { 2 } else { keys.len() };
        let given = keys.iter().take(most).filter_map(|field| {
            let value = fields.get(field.name)?;
            (field.default_value().as_ref() != Some(value))
                .then(|| (field.name, (field.compared)(value)))
        });
        given.collect()
    }

    /// Checks the key by which a field called `name` refers to something of this kind.
    pub fn clean_reference(self, typed: Value, name: &str) -> Result<Value, FieldError> {
        let keys: Vec<&Field> = self.fields(&JsonObject::new()).filter(|it| it.is_key).collect();
        match (keys.as_slice(), typed) {
            ([only], typed) => {
                let key = only.clean(typed).map(|key| (only.compared)(&key));
                key.map_err(|error| FieldError { field: name.to_owned(), ..error })
            }
            (_, Value::Object(key)) => Ok(self.key_of(&key)),
            // The id of something that was deleted, which an export keeps.
            (_, other) => Ok(other),
        }
    }

    /// Names an entry or a row in the plan.
    pub fn label(self, fields: &JsonObject) -> String {
        let text = |name: &str| get(fields, name).as_str();
        let about = |name: &str| text(name).unwrap_or_default();
        let subject = text("agent").or(text("node")).unwrap_or("the tenant");
        let role = text("role").map(|role| format!(" for {role}")).unwrap_or_default();
        let rule = format!("{} on {subject}{role}", about("tool_pattern"));
        let label = match self {
            Self::Settings | Self::SignOn => String::new(),
            Self::Grants => format!("{} {rule}", about("effect")),
            Self::ApprovalPolicies => rule,
            Self::Engagements => format!("of {subject} in {}", about("project")),
            Self::Triggers => format!("{} of {}", about("name"), about("workflow")),
            Self::Connections => {
                format!("to {} for {}", about("connector"), text("label").unwrap_or(subject))
            }
            _ => self.key_of(fields).as_str().unwrap_or("with no name").to_owned(),
        };
        format!("{} {label}", self.noun()).trim_end().to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(field: &Field) -> String {
        let default = field.default_value().filter(|it| !it.is_null());
        let kinds = Vec::from_iter(field.only.iter().map(|kind| format!("`{kind}`"))).join(", ");
        let notes = [
            field.is_key.then(|| "It finds what exists.".to_owned()),
            field.is_required.then(|| "It is required.".to_owned()),
            (!kinds.is_empty()).then(|| format!("It is for the kind {kinds}.")),
            (field.sent == Sent::OnlyAtCreation).then(|| "It cannot change later.".to_owned()),
            match field.form {
                Form::Reference(kind) => Some(format!("It names one of the `{}`.", kind.section())),
                Form::Sealed => Some("It must come from a variable.".to_owned()),
                _ => field.takes_variables().then(|| "It may have variables.".to_owned()),
            },
        ];
        let default = default.map(|it| format!("`{it}`")).unwrap_or_default();
        let notes = Vec::from_iter(notes.into_iter().flatten()).join(" ");
        format!("| `{}` | {default} | {notes} |\n", field.name)
    }

    #[test]
    fn the_manual_lists_every_field() {
        let section = |heading: String, fields: &[Field]| {
            let rows = String::from_iter(fields.iter().map(row));
            format!("\n## `{heading}`\n\n| Field | Default | Notes |\n|---|---|---|\n{rows}")
        };
        let sections = Kind::iter().map(|kind| match kind {
            Kind::Connectors => {
                section("[[connectors]]".into(), CONNECTORS)
                    + &section("[connectors.tools.NAME]".into(), TOOL)
            }
            Kind::Engagements => section("[[projects.engagements]]".into(), &ENGAGEMENTS[1..]),
            _ if kind.is_single() => section(format!("[{}]", kind.section()), kind.row().2),
            _ => section(format!("[[{}]]", kind.section()), kind.row().2),
        });
        let opening = "# The fields of a file for apply\n\nThis page is generated from the program by \
            `make docs`. [Apply](apply.md) explains the file. Each field\nmeans what it does over REST, \
            and `/docs` on your server describes it.\n";
        crate::text::assert_generated(
            "apply-fields.md",
            &(opening.to_owned() + &String::from_iter(sections)),
        );
    }
}
