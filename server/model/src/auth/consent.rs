//! What a person can use, and their consent to a client's using it.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{AgentId, Name, ProjectId, SignedInClient, Slug};

/// The path of a person's own page in the console.
pub const OWN_PAGE: &str = "/me";
/// The path of the console's page that asks for a person's consent.
pub const CONSENT_PAGE: &str = "/consent";

/// What a client asks for, as it sent it to `/oauth/authorize`. Other parameters are ignored.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct AuthorizationRequest {
    pub response_type: Option<String>,
    pub client_id: Option<String>,
    pub redirect_uri: Option<String>,
    pub code_challenge: Option<String>,
    pub code_challenge_method: Option<String>,
    pub resource: Option<String>,
    pub state: Option<String>,
}

/// What a person is shown before they let a client act for them.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ConsentQuestion {
    pub client: SignedInClient,
    /// Where the browser goes afterwards, with the code.
    pub redirect_uri: String,
    /// What they can give it. Empty if they may use no agent.
    pub choices: Vec<UsableAgent>,
}

/// A person's answer to a client's request.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Consent {
    pub request: AuthorizationRequest,
    /// One of the `choices`. Leave it out to refuse.
    pub agent_id: Option<AgentId>,
    pub project_id: Option<ProjectId>,
}

/// Where the browser goes once a person has answered.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ConsentAnswered {
    pub redirect_to: String,
}

/// An agent that a person may use, in a project or outside any.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct UsableAgent {
    pub agent_id: AgentId,
    pub agent_name: Name,
    pub project_id: Option<ProjectId>,
    pub project_name: Option<Name>,
    pub connectors: Vec<UsableConnector>,
}

/// The tools of one connector that a person has through an agent.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct UsableConnector {
    pub slug: Slug,
    pub name: Name,
    /// Whether calls are sent with the person's own account.
    pub personal: bool,
    /// The tools that run at once, without the connector's slug.
    pub tools: Vec<String>,
    /// The tools whose calls wait for approval.
    pub held_tools: Vec<String>,
}

/// What a person needs to begin using Bawwab from their own client.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct OwnAccess {
    /// The URL to give an MCP client.
    pub mcp_url: String,
    pub agents: Vec<UsableAgent>,
    /// Whether the tenant has single sign-on, and this person has no identity there yet.
    pub can_link_identity: bool,
}
