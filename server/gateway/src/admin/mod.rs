//! The operations that read and change a tenant's configuration. Each is a plain function. Its
//! first arguments are the services that it uses, and the next says who may ask for it: an
//! [`Admin`](crate::Admin) or any [`Person`](crate::Person). Those without either are the
//! operator's, from the command line or through a restore's link.

pub(crate) mod agents;
mod attach;
pub(crate) mod connectors;
pub(crate) mod credentials;
pub(crate) mod edit;
pub(crate) mod people;
pub(crate) mod projects;
pub(crate) mod rules;
mod streams;
mod warnings;
mod webhooks;
pub(crate) mod workflows;

pub use self::{
    agents::{
        definition::{
            create_agent, delete_agent, effective_config, list_agent_summaries, update_agent,
        },
        manifest::{publish_agent, use_connector, write_manifest},
        tokens::{create_token, list_tokens, revoke_token},
    },
    attach::attach,
    connectors::{
        catalog::{install_from_catalog, list_catalog},
        database::{create_database, update_database},
        definition::{agents_using, delete_connector, expect_kind, get_connector, list_connectors},
        import::import_mcp_servers,
        mcp::{create_mcp_server, update_mcp_server},
        mentions::get_mentions,
        openapi::{create_openapi_connector, get_pasted_spec, update_openapi_connector},
        remote_agent::{create_remote_agent, update_remote_agent},
        review::{
            advance_lifecycle, get_drift, get_tool_policy, list_tool_summaries, review_tools,
            test_connector,
        },
        stdio::list_stdio_servers,
    },
    credentials::{
        connections::{
            create_connection, delete_connection, get_connection, list_connections,
            test_connection, update_connection,
        },
        http::{create_http_credential, delete_http_credential, update_http_credential},
        oauth::{begin_oauth, finish_oauth, sign_in_as_client},
        secrets::{delete_secret, get_secret, get_vault_access, list_secrets, set_secret},
    },
    people::{
        api_keys::{create_api_key, delete_api_key, update_api_key},
        clients::{create_client, delete_client, update_client},
        recovery::{Recovered, recover_access},
        restore::{resume_after_restore, review_restore},
        scim_groups::{
            create_scim_group, delete_scim_group, get_scim_group, search_scim_groups,
            update_scim_group,
        },
        scim_users::{
            Provisioned, create_scim_user, delete_scim_user, get_scim_user, search_scim_users,
            update_scim_user,
        },
        sign_on::{delete_sign_on, get_sign_on, set_sign_on},
        tenant::{Founded, found_tenant, update_settings},
        users::{create_user, delete_user, invite_again, remove_users_account, update_user},
    },
    projects::{
        definition::{create_project, delete_project, list_projects, update_project},
        engagements::{answer_question, end_engagement, hire, list_engagements, update_engagement},
    },
    rules::{
        approval_policies::{
            create_approval_policy, delete_approval_policy, get_approval_policy,
            list_approval_policies, update_approval_policy,
        },
        grants::{create_grant, delete_grant, get_grant, list_grants, narrow_grant, update_grant},
        org_units::{create_org_unit, delete_org_unit, update_org_unit},
        stops::{create_stop, get_stop, lift_stop, list_stops},
    },
    streams::{create_stream, delete_stream, get_stream, list_streams, update_stream},
    warnings::list_warnings,
    webhooks::{
        create_webhook, delete_webhook, list_deliveries, renew_signing_secret, retry_delivery,
        test_webhook, update_webhook,
    },
    workflows::{
        definition::{create_workflow, delete_workflow, list_executions, update_workflow},
        triggers::{create_trigger, delete_trigger, get_trigger, list_triggers, update_trigger},
    },
};
