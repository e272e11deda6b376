//! The commands that work directly on the store. They are safe beside a running server.

use anstream::println;
use anyhow::{Result, anyhow};
use bawwab_gateway::admin::{Founded, Recovered, found_tenant, recover_access};
use bawwab_model::{Address, Email, Name};
use bawwab_store::Purpose;
use clap::{Args, builder::FalseyValueParser};
use serde_json::json;

use crate::data::Data;

#[derive(Args)]
pub struct Init {
    /// The organisation's name.
    #[arg(long, env = "BAWWAB_TENANT", value_name = "NAME")]
    tenant: Name,

    /// Its first admin.
    #[arg(long, env = "BAWWAB_ADMIN", value_name = "EMAIL")]
    admin: Email,

    #[command(flatten)]
    data: Data,

    /// Starts the link at which the admin chooses a password.
    #[arg(long, env = "BAWWAB_PUBLIC_URL", default_value = "http://127.0.0.1:8080")]
    public_url: Address,

    /// Print `tenant_id`, `api_key` and `setup_url` as JSON.
    #[arg(long, env = "BAWWAB_JSON", value_parser = FalseyValueParser::new())]
    json: bool,
}

impl Init {
    pub async fn run(self) -> Result<()> {
        let store = self.data.open(Purpose::Work).await?;
        let founded = found_tenant(&store, &self.tenant, self.admin).await;
        store.close().await;
        let Founded { tenant_id, api_key, invite_path } =
            founded.map_err(|problem| anyhow!(problem.detail))?;
        let setup_url = self.public_url.link(&invite_path);
        if self.json {
            let made = json!({"tenant_id": tenant_id, "api_key": api_key, "setup_url": setup_url});
            println!("{made}");
        } else {
            println!("Tenant id: {tenant_id}");
            println!("API key, shown only now: {api_key}");
            println!("Choose the admin's password: {setup_url}");
        }
        Ok(())
    }
}

#[derive(Args)]
pub struct Recover {
    /// Who is locked out.
    #[arg(long, env = "BAWWAB_EMAIL")]
    email: Email,

    /// Their organisation's name, if the email does not tell which.
    #[arg(long, env = "BAWWAB_TENANT", value_name = "NAME")]
    tenant: Option<Name>,

    /// Also give them the role `admin`, and add them if they are no user.
    #[arg(long, env = "BAWWAB_MAKE_ADMIN", value_parser = FalseyValueParser::new())]
    make_admin: bool,

    #[command(flatten)]
    data: Data,

    /// Starts the link.
    #[arg(long, env = "BAWWAB_PUBLIC_URL", default_value = "http://127.0.0.1:8080")]
    public_url: Address,
}

impl Recover {
    pub async fn run(self) -> Result<()> {
        let Self { email, tenant, make_admin, data, public_url } = self;
        let store = data.open(Purpose::Maintain).await?;
        let recovered = recover_access(&store, &email, tenant.as_ref(), make_admin).await;
        store.close().await;
        let Recovered { tenant, is_admin, invite_path, review_path } =
            recovered.map_err(|problem| anyhow!(problem.detail))?;
        match is_admin {
            true => println!("{email} is an admin of {tenant}."),
            false => println!("{email} is not an admin of {tenant}. `--make-admin` changes that."),
        }
        if let Some(path) = review_path {
            println!("First review the restore, and resume: {}", public_url.link(&path));
        }
        println!("Choose a new password: {}", public_url.link(&invite_path));
        Ok(())
    }
}
