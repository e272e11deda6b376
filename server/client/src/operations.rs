//! The operations of the REST API that Bawwab itself uses, under their ids in the OpenAPI document.

use std::fmt::Display;

use bawwab_model::*;
use http::Method;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use crate::{Body, Client, Request};

const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-').remove(b'.');

/// Describes an operation, so that a test can hold it against the OpenAPI document.
#[derive(Debug)]
pub struct Operation {
    pub id: &'static str,
    pub method: &'static str,
    pub path: &'static str,
    /// The name of the body's type, which is empty if there is no body.
    pub body: &'static str,
    pub answer: &'static str,
}

macro_rules! operations {
    ($(
        $id:ident($($param:ident: $kind:ty),*) $method:ident $path:literal $([$body:ty])?
        -> $answer:ty;
    )*) => {
        impl Client {$(
            #[doc = concat!("`", stringify!($method), " ", $path, "`")]
            pub fn $id(&self, $($param: $kind,)* $(body: Body<$body>)?) -> Request<$answer> {
                let path = format!($path, $($param = segment($param)),*);
                self.request(Method::$method, path)$(.with_body(Body::<$body>::into_fields(body)))?
            }
        )*}

        /// Every operation that has a method of its own.
        pub const OPERATIONS: &[Operation] = &[$(Operation {
            id: stringify!($id),
            method: stringify!($method),
            path: $path,
            body: stringify!($($body)?),
            answer: stringify!($answer),
        }),*];
    };
}

operations! {
    // A person's own
    read_own_access() GET "/v1/me" -> OwnAccess;
    read_consent() GET "/v1/me/consent" -> ConsentQuestion;
    answer_consent() POST "/v1/me/consent" [Consent] -> ConsentAnswered;
    list_own_clients() GET "/v1/me/clients" -> Page<Token>;
    revoke_own_client(id: TokenId) DELETE "/v1/me/clients/{id}" -> ();
    list_own_tokens() GET "/v1/me/tokens" -> Page<Token>;
    create_own_token() POST "/v1/me/tokens" [NewOwnToken] -> IssuedToken;
    revoke_own_token(id: TokenId) DELETE "/v1/me/tokens/{id}" -> ();
    list_own_calls() GET "/v1/me/calls" -> Page<CallRecord>;
    list_accounts() GET "/v1/me/accounts" -> Page<AccountReport>;
    read_account(slug: &str) GET "/v1/me/accounts/{slug}" -> AccountReport;
    set_account(slug: &str) PUT "/v1/me/accounts/{slug}" [SetAccount] -> AccountReport;
    remove_account(slug: &str) DELETE "/v1/me/accounts/{slug}" -> ();
    begin_account_oauth(slug: &str) POST "/v1/me/accounts/{slug}/oauth" -> OauthSignIn;
    finish_account_oauth() POST "/v1/me/oauth/callback" [OauthCallback] -> OauthOutcome;
    link_identity() POST "/v1/me/identity" -> BegunSignOn;

    // Approvals
    list_approvals() GET "/v1/approvals" -> Page<Approval>;
    read_approval(id: ApprovalId) GET "/v1/approvals/{id}" -> Approval;
    reveal(id: ApprovalId) POST "/v1/approvals/{id}/reveal" -> Revealed;
    decide(id: ApprovalId) POST "/v1/approvals/{id}/decisions" [NewDecision] -> Approval;
    decide_several() POST "/v1/approvals/decisions" [NewDecisions] -> DecidedCalls;
    cancel(id: ApprovalId) POST "/v1/approvals/{id}/cancel" [Cancellation] -> Approval;
    list_standing_approvals() GET "/v1/standing-approvals" -> Page<StandingApprovalReport>;
    give_standing_approval()
        POST "/v1/standing-approvals" [NewStandingApproval] -> StandingApprovalReport;
    read_standing_approval(id: StandingApprovalId)
        GET "/v1/standing-approvals/{id}" -> StandingApprovalReport;
    join_standing_approval(id: StandingApprovalId)
        POST "/v1/standing-approvals/{id}/join" -> StandingApprovalReport;
    revoke_standing_approval(id: StandingApprovalId) DELETE "/v1/standing-approvals/{id}" -> ();
    list_scope_questions() GET "/v1/scope-questions" -> Page<ScopeQuestionReport>;
    read_scope_question(id: QuestionId) GET "/v1/scope-questions/{id}" -> ScopeQuestionReport;
    list_scope_options(id: QuestionId) GET "/v1/scope-questions/{id}/options" -> ScopeOptions;
    answer_scope_question(id: QuestionId)
        POST "/v1/scope-questions/{id}/answer" [ScopeAnswer] -> ScopeQuestionReport;

    // People
    list_api_keys() GET "/v1/api-keys" -> Page<ApiKey>;
    create_api_key() POST "/v1/api-keys" [NewApiKey] -> IssuedApiKey;
    update_api_key(id: ApiKeyId) PATCH "/v1/api-keys/{id}" [ApiKeyPatch] -> ApiKey;
    delete_api_key(id: ApiKeyId) DELETE "/v1/api-keys/{id}" -> ();
    review_restore() POST "/v1/restore/review" [RestoreLink] -> RestoreReview;
    resume() POST "/v1/restore/resume" [Resumption] -> ();
    read_session() GET "/v1/session" -> Session;
    sign_in() POST "/v1/session" [SignIn] -> Session;
    update_session() PATCH "/v1/session" [SessionPatch] -> Session;
    sign_out() DELETE "/v1/session" -> ();
    accept_invitation() POST "/v1/invitations/accept" [AcceptInvitation] -> Session;
    check_link() POST "/v1/invitations/check" [OpenedLink] -> ();
    read_password_reset_offer() GET "/v1/password-reset" -> PasswordResetOffer;
    send_password_link() POST "/v1/password-reset" [LostPassword] -> ();
    set_up() POST "/v1/setup" [Setup] -> Session;
    read_settings() GET "/v1/settings" -> Settings;
    update_settings() PATCH "/v1/settings" [SettingsPatch] -> Settings;
    list_clients() GET "/v1/oauth-clients" -> Page<RegisteredClient>;
    create_client() POST "/v1/oauth-clients" [NewClient] -> IssuedClient;
    update_client(id: ClientId) PATCH "/v1/oauth-clients/{id}" [ClientPatch] -> RegisteredClient;
    delete_client(id: ClientId) DELETE "/v1/oauth-clients/{id}" -> ();
    read_sign_on() GET "/v1/sign-on" -> SignOnReport;
    set_sign_on() PUT "/v1/sign-on" [SetSignOn] -> SignOnReport;
    delete_sign_on() DELETE "/v1/sign-on" -> ();
    read_sign_on_offer() GET "/v1/sign-on/offer" -> SignOnOffer;
    begin_sign_on() POST "/v1/sign-on/begin" [BeginSignOn] -> BegunSignOn;
    finish_sign_on() POST "/v1/sign-on/callback" [OauthCallback] -> SignedOn;
    read_user(id: UserId) GET "/v1/users/{id}" -> User;
    list_users() GET "/v1/users" -> Page<User>;
    create_user() POST "/v1/users" [NewUser] -> InvitedUser;
    update_user(id: UserId) PATCH "/v1/users/{id}" [UserPatch] -> User;
    delete_user(id: UserId) DELETE "/v1/users/{id}" -> ();
    invite_again(id: UserId) POST "/v1/users/{id}/invite" -> InvitedUser;

    // Agents, projects and rules
    list_agents() GET "/v1/agents" -> Page<Agent>;
    list_agent_summaries() GET "/v1/agent-summaries" -> Page<AgentSummary>;
    create_agent() POST "/v1/agents" [NewAgent] -> Agent;
    read_agent(id: AgentId) GET "/v1/agents/{id}" -> Agent;
    update_agent(id: AgentId) PATCH "/v1/agents/{id}" [AgentPatch] -> Agent;
    delete_agent(id: AgentId) DELETE "/v1/agents/{id}" -> ();
    write_manifest(id: AgentId) PUT "/v1/agents/{id}/manifest" [Manifest] -> Agent;
    publish(id: AgentId) POST "/v1/agents/{id}/publish" [Publication] -> Agent;
    use_connector(id: AgentId) POST "/v1/agents/{id}/uses" [UseConnector] -> ConnectorUsed;
    effective_config(id: AgentId) GET "/v1/agents/{id}/effective-config" -> EffectiveConfig;
    try_call(id: AgentId) POST "/v1/agents/{id}/playground" [TrialCall] -> Trial;
    list_tokens(id: AgentId) GET "/v1/agents/{id}/tokens" -> Page<Token>;
    create_token(id: AgentId) POST "/v1/agents/{id}/tokens" [NewToken] -> IssuedToken;
    revoke_token(id: AgentId, token_id: TokenId) DELETE "/v1/agents/{id}/tokens/{token_id}" -> ();
    list_org_nodes() GET "/v1/org-nodes" -> Page<OrgNode>;
    create_org_node() POST "/v1/org-nodes" [NewOrgNode] -> OrgNode;
    read_org_node(id: NodeId) GET "/v1/org-nodes/{id}" -> OrgNode;
    update_org_node(id: NodeId) PATCH "/v1/org-nodes/{id}" [OrgNodePatch] -> OrgNode;
    delete_org_node(id: NodeId) DELETE "/v1/org-nodes/{id}" -> ();
    list_projects() GET "/v1/projects" -> Page<Project>;
    create_project() POST "/v1/projects" [NewProject] -> Project;
    read_project(id: ProjectId) GET "/v1/projects/{id}" -> Project;
    update_project(id: ProjectId) PATCH "/v1/projects/{id}" [ProjectPatch] -> Project;
    delete_project(id: ProjectId) DELETE "/v1/projects/{id}" -> ();
    list_engagements(id: ProjectId) GET "/v1/projects/{id}/engagements" -> Page<Engagement>;
    create_engagement(id: ProjectId)
        POST "/v1/projects/{id}/engagements" [NewEngagement] -> Engagement;
    update_engagement(id: ProjectId, engagement_id: EngagementId)
        PATCH "/v1/projects/{id}/engagements/{engagement_id}" [EngagementPatch] -> Engagement;
    delete_engagement(id: ProjectId, engagement_id: EngagementId)
        DELETE "/v1/projects/{id}/engagements/{engagement_id}" -> ();
    list_grants() GET "/v1/tool-grants" -> Page<GrantReport>;
    create_grant() POST "/v1/tool-grants" [NewGrant] -> GrantReport;
    update_grant(id: GrantId) PATCH "/v1/tool-grants/{id}" [GrantPatch] -> GrantReport;
    delete_grant(id: GrantId) DELETE "/v1/tool-grants/{id}" -> ();
    list_approval_policies() GET "/v1/approval-policies" -> Page<ApprovalPolicyReport>;
    create_approval_policy()
        POST "/v1/approval-policies" [NewApprovalPolicy] -> ApprovalPolicyReport;
    update_approval_policy(id: ApprovalPolicyId)
        PATCH "/v1/approval-policies/{id}" [ApprovalPolicyPatch] -> ApprovalPolicyReport;
    delete_approval_policy(id: ApprovalPolicyId) DELETE "/v1/approval-policies/{id}" -> ();
    read_grant(id: GrantId) GET "/v1/tool-grants/{id}" -> GrantReport;
    read_approval_policy(id: ApprovalPolicyId)
        GET "/v1/approval-policies/{id}" -> ApprovalPolicyReport;
    list_warnings() GET "/v1/warnings" -> Page<Warning>;
    list_stops() GET "/v1/stops" -> Page<StopReport>;
    create_stop() POST "/v1/stops" [NewStop] -> StopReport;
    lift_stop(id: StopId) DELETE "/v1/stops/{id}" -> ();

    // The record, and webhooks
    list_runs() GET "/v1/runs" -> Page<RunReport>;
    open_run() POST "/v1/runs" [NewRun] -> OpenedRun;
    read_run(id: RunId) GET "/v1/runs/{id}" -> Run;
    list_steps(id: RunId) GET "/v1/runs/{id}/steps" -> Page<Step>;
    list_calls() GET "/v1/calls" -> FoundCalls;
    count_calls() GET "/v1/calls/counts" -> CallCounts;
    read_call(id: CallId) GET "/v1/calls/{id}" -> CallStory;
    check_call(id: CallId) POST "/v1/calls/{id}/check" [NewCallCheck] -> CallStory;
    read_receipt(id: CallId) GET "/v1/calls/{id}/receipt" -> CallReceipt;
    simulate() POST "/v1/simulations" [NewSimulation] -> Simulation;
    read_simulation(id: SimulationId) GET "/v1/simulations/{id}" -> Simulation;
    cancel_simulation(id: SimulationId) DELETE "/v1/simulations/{id}" -> Simulation;
    list_suggestions() GET "/v1/suggestions" -> Page<Suggestion>;
    list_streams() GET "/v1/streams" -> Page<StreamReport>;
    create_stream() POST "/v1/streams" [NewStream] -> IssuedStream;
    update_stream(id: StreamId) PATCH "/v1/streams/{id}" [StreamPatch] -> StreamReport;
    delete_stream(id: StreamId) DELETE "/v1/streams/{id}" -> ();
    read_call_log() GET "/v1/call-log" -> CallLog;
    read_activity() GET "/v1/activity" -> Activity;
    list_audit_log() GET "/v1/audit-log" -> Page<AuditEntry>;
    list_webhooks() GET "/v1/webhooks" -> Page<Webhook>;
    create_webhook() POST "/v1/webhooks" [NewWebhook] -> IssuedWebhook;
    read_webhook(id: WebhookId) GET "/v1/webhooks/{id}" -> Webhook;
    update_webhook(id: WebhookId) PATCH "/v1/webhooks/{id}" [WebhookPatch] -> Webhook;
    delete_webhook(id: WebhookId) DELETE "/v1/webhooks/{id}" -> ();
    list_deliveries(id: WebhookId) GET "/v1/webhooks/{id}/deliveries" -> Page<Delivery>;
    test_webhook(id: WebhookId) POST "/v1/webhooks/{id}/test" -> Delivery;
    retry_delivery(id: WebhookId, delivery_id: DeliveryId)
        POST "/v1/webhooks/{id}/deliveries/{delivery_id}/retry" -> Delivery;
    renew_signing_secret(id: WebhookId) POST "/v1/webhooks/{id}/signing-secret" -> IssuedWebhook;

    // Connectors and their credentials
    list_integrations() GET "/v1/integrations" -> Page<ConnectorReport>;
    read_integration(id: ConnectorId) GET "/v1/integrations/{id}" -> ConnectorReport;
    delete_integration(id: ConnectorId) DELETE "/v1/integrations/{id}" -> ();
    test_integration(id: ConnectorId) POST "/v1/integrations/{id}/test" -> Discovery;
    read_integration_tool_policy(id: ConnectorId)
        GET "/v1/integrations/{id}/tool-policy" -> ReviewedTools;
    review_integration_tools(id: ConnectorId)
        PUT "/v1/integrations/{id}/tool-policy" [Review] -> ReviewedTools;
    read_integration_drift(id: ConnectorId) GET "/v1/integrations/{id}/drift" -> Drift;
    list_tool_summaries() GET "/v1/tool-summaries" -> Page<ToolSummary>;
    read_integration_mentions(id: ConnectorId) GET "/v1/integrations/{id}/mentions" -> Mentions;
    list_integration_agents(id: ConnectorId) GET "/v1/integrations/{id}/agents" -> Page<AgentUse>;
    advance_integration(id: ConnectorId)
        POST "/v1/integrations/{id}/lifecycle" [Lifecycle] -> ConnectorReport;
    attach() POST "/v1/integrations/attach" [Attachment] -> Attached;
    list_mcp_servers() GET "/v1/mcp-servers" -> Page<ConnectorReport>;
    create_mcp_server() POST "/v1/mcp-servers" [NewMcpServer] -> ConnectorReport;
    update_mcp_server(id: ConnectorId)
        PATCH "/v1/mcp-servers/{id}" [McpServerPatch] -> ConnectorReport;
    import_mcp_servers() POST "/v1/mcp-servers/import" [NewImport] -> Import;
    create_database() POST "/v1/connectors" [NewDatabase] -> ConnectorReport;
    update_database(id: ConnectorId)
        PATCH "/v1/connectors/{id}" [DatabasePatch] -> ConnectorReport;
    create_remote_agent() POST "/v1/a2a/remote-agents" [NewRemoteAgent] -> ConnectorReport;
    update_remote_agent(id: ConnectorId)
        PATCH "/v1/a2a/remote-agents/{id}" [RemoteAgentPatch] -> ConnectorReport;
    create_openapi_connector()
        POST "/v1/openapi-connectors" [NewOpenApiConnector] -> ConnectorReport;
    update_openapi_connector(id: ConnectorId)
        PATCH "/v1/openapi-connectors/{id}" [OpenApiConnectorPatch] -> ConnectorReport;
    read_openapi_spec(id: ConnectorId) GET "/v1/openapi-connectors/{id}/spec" -> PastedSpec;
    list_stdio_servers() GET "/v1/stdio-servers" -> Page<StdioServer>;
    list_catalog() GET "/v1/catalog" -> Page<CatalogEntry>;
    install_from_catalog(key: &Slug)
        POST "/v1/catalog/{key}/install" [CatalogInstall] -> ConnectorReport;
    list_connections() GET "/v1/connections" -> Page<ConnectionReport>;
    create_connection() POST "/v1/connections" [NewConnection] -> ConnectionReport;
    update_connection(id: ConnectionId)
        PATCH "/v1/connections/{id}" [ConnectionPatch] -> ConnectionReport;
    delete_connection(id: ConnectionId) DELETE "/v1/connections/{id}" -> ();
    test_connection(id: ConnectionId) POST "/v1/connections/{id}/test" -> ConnectionReport;
    begin_oauth(id: ConnectionId)
        POST "/v1/connections/{id}/oauth" [NewOauthSignIn] -> OauthSignIn;
    sign_in_as_client(id: ConnectionId)
        POST "/v1/connections/{id}/client-credentials" [ClientCredentials] -> ConnectionReport;
    finish_oauth() POST "/v1/oauth/callback" [OauthCallback] -> OauthOutcome;
    list_secrets() GET "/v1/secrets" -> Page<Secret>;
    read_secret(name: &SecretName) GET "/v1/secrets/{name}" -> Secret;
    set_secret(name: &SecretName) PUT "/v1/secrets/{name}" [SetSecret] -> Secret;
    delete_secret(name: &SecretName) DELETE "/v1/secrets/{name}" -> ();
    read_vault_access() GET "/v1/vault" -> VaultAccess;
    list_http_credentials() GET "/v1/http-credentials" -> Page<HttpCredential>;
    create_http_credential() POST "/v1/http-credentials" [NewHttpCredential] -> HttpCredential;
    update_http_credential(id: HttpCredentialId)
        PATCH "/v1/http-credentials/{id}" [HttpCredentialPatch] -> HttpCredential;
    delete_http_credential(id: HttpCredentialId) DELETE "/v1/http-credentials/{id}" -> ();

    // Workflows
    list_workflows() GET "/v1/workflows" -> Page<Workflow>;
    create_workflow() POST "/v1/workflows" [NewWorkflow] -> Workflow;
    read_workflow(id: WorkflowId) GET "/v1/workflows/{id}" -> Workflow;
    update_workflow(id: WorkflowId) PATCH "/v1/workflows/{id}" [WorkflowPatch] -> Workflow;
    delete_workflow(id: WorkflowId) DELETE "/v1/workflows/{id}" -> ();
    list_executions(id: WorkflowId) GET "/v1/workflows/{id}/executions" -> Page<Execution>;
    list_triggers() GET "/v1/triggers" -> Page<Trigger>;
    create_trigger() POST "/v1/triggers" [NewTrigger] -> IssuedTrigger;
    update_trigger(id: TriggerId) PATCH "/v1/triggers/{id}" [TriggerPatch] -> Trigger;
    delete_trigger(id: TriggerId) DELETE "/v1/triggers/{id}" -> ();
}

/// Stands for the body of a connector of any kind. It names the fields that all kinds have.
pub struct AnyConnector {
    pub slug: Slug,
    pub name: Name,
    pub timeout_seconds: TimeoutSeconds,
    pub max_concurrent_calls: ConcurrentCalls,
}

macro_rules! any_connector {
    ($($kind:ty),*) => {$(
        impl From<Body<$kind>> for Body<AnyConnector> {
            fn from(body: Body<$kind>) -> Self {
                body.cast()
            }
        }
    )*};
}

any_connector!(
    (NewMcpServer, McpServerPatch),
    (NewDatabase, DatabasePatch),
    (NewRemoteAgent, RemoteAgentPatch),
    (NewOpenApiConnector, OpenApiConnectorPatch)
);

impl Client {
    /// Creates a connector of one kind, or from an entry of the catalog.
    pub fn create_connector(
        &self,
        kind: ConnectorKind,
        from_catalog: Option<&Slug>,
        body: Body<AnyConnector>,
    ) -> Request<ConnectorReport> {
        match (from_catalog, kind) {
            (Some(key), _) => self.install_from_catalog(key, body.cast()),
            (None, ConnectorKind::Mcp) => self.create_mcp_server(body.cast()),
            (None, ConnectorKind::Database) => self.create_database(body.cast()),
            (None, ConnectorKind::A2a) => self.create_remote_agent(body.cast()),
            (None, ConnectorKind::Openapi) => self.create_openapi_connector(body.cast()),
        }
    }

    /// Changes a connector, whatever its kind.
    pub fn update_connector(
        &self,
        ConnectorReport { id, system, .. }: &ConnectorReport,
        body: Body<AnyConnector>,
    ) -> Request<ConnectorReport> {
        match system.kind() {
            ConnectorKind::Mcp => self.update_mcp_server(*id, body.cast()),
            ConnectorKind::Database => self.update_database(*id, body.cast()),
            ConnectorKind::A2a => self.update_remote_agent(*id, body.cast()),
            ConnectorKind::Openapi => self.update_openapi_connector(*id, body.cast()),
        }
    }

    /// Calls a tool as an agent. The answer is its result, or the call that is now held.
    pub fn call_tool(&self, body: Body<ToolCall>) -> Request<Value> {
        self.request(Method::POST, "/v1/tool-calls".to_owned()).with_body(body.into_fields())
    }

    /// Reads the OpenAPI document.
    pub fn read_openapi(&self) -> Request<Value> {
        self.request(Method::GET, "/v1/openapi.json".to_owned())
    }

    /// Makes a request whose route is known only at run time.
    pub fn any(&self, method: Method, path: String, body: Option<JsonObject>) -> Request<Value> {
        body.into_iter().fold(self.request(method, path), Request::with_body)
    }

    /// Makes the request that a suggestion proposes, unless its method is malformed.
    pub fn request_for(&self, change: ProposedChange) -> Option<Request<Value>> {
        Some(self.any(change.method.parse().ok()?, change.path, change.body))
    }

    /// Returns the address from which a browser downloads calls.
    pub fn calls_export(&self, filter: impl IntoIterator<Item = (String, String)>) -> String {
        self.request::<()>(Method::GET, "/v1/calls/export".to_owned()).params(filter).address()
    }

    /// Returns the address from which a browser downloads the audit log.
    pub fn audit_log_export(&self, filter: impl IntoIterator<Item = (String, String)>) -> String {
        self.request::<()>(Method::GET, "/v1/audit-log/export".to_owned()).params(filter).address()
    }
}

fn segment(value: impl Display) -> String {
    utf8_percent_encode(&value.to_string(), ESCAPED_IN_PATH).to_string()
}
