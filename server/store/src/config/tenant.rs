//! Tenants, their settings, and the version that tells an instance its snapshot is old.

use bawwab_model::{Actor, Code, Name, Problem, SecretValue, Settings, TenantId};
use serde_json::json;

use crate::{
    Change, Column, Durability, Error, Part, Reader, Result, Store, TokenHash, audit::head::Head,
    driver::Row, rows::change::audited,
};

const SETTINGS: &str =
    "SELECT id, name, two_person_review, hitl_rules, retention_days, allowed_clients,
    arguments_in_email, auditor_role, settings_version FROM tenants";

fn settings(row: &Row) -> Result<Settings> {
    Ok(Settings {
        tenant_id: Column::read(row, "id")?,
        name: Column::read(row, "name")?,
        two_person_review: Column::read(row, "two_person_review")?,
        hitl_rules: Column::read(row, "hitl_rules")?,
        retention_days: Column::read(row, "retention_days")?,
        allowed_clients: Column::read(row, "allowed_clients")?,
        arguments_in_email: Column::read(row, "arguments_in_email")?,
        auditor_role: Column::read(row, "auditor_role")?,
        version: Column::read(row, "settings_version")?,
    })
}

fn name_taken(name: &Name) -> Problem {
    Code::AlreadyExists.because(format!("There is already a tenant called \"{name}\"."))
}

impl Store {
    /// Lists every tenant's settings, oldest tenant first.
    pub async fn tenants(&self) -> Result<Vec<Settings>> {
        let rows = self.database.read().fetch(format!("{SETTINGS} ORDER BY id"), vec![]).await?;
        rows.iter().map(settings).collect()
    }

    /// Lists every tenant's id and name. It also reads data that has not been migrated.
    pub async fn tenant_names(&self) -> Result<Vec<(TenantId, Name)>> {
        let sql = "SELECT id, name FROM tenants ORDER BY id";
        let rows = self.database.read().fetch(sql, vec![]).await?;
        rows.iter().map(|row| Ok((Column::read(row, "id")?, Column::read(row, "name")?))).collect()
    }

    /// Reads the version of every tenant's configuration.
    pub async fn versions(&self) -> Result<Vec<(TenantId, i64)>> {
        let rows = self.database.follow().fetch("SELECT id, version FROM tenants", vec![]).await?;
        rows.iter()
            .map(|row| Ok((Column::read(row, "id")?, Column::read(row, "version")?)))
            .collect()
    }

    /// Begins the change that makes a tenant. Any tenant, however it is made, uses up the set-up
    /// token; one that is given must still be unused.
    pub async fn create_tenant(
        &self,
        name: &Name,
        setup_token: Option<&SecretValue>,
    ) -> Result<Change, Problem> {
        let mut access = self.database.write(Durability::Synced).await?;
        let sql = "UPDATE installation SET setup_hash = NULL WHERE $1 IS NULL OR setup_hash = $1";
        if access.run(sql, vec![setup_token.map(TokenHash::of_secret).cell()]).await? == 0 {
            return Err(Code::LinkInvalid.because("This set-up link has been used."));
        }
        let tenant = TenantId::generate();
        let sql = "INSERT INTO tenants (id, name) VALUES ($1, $2) ON CONFLICT DO NOTHING";
        if access.run(sql, vec![tenant.cell(), name.cell()]).await? == 0 {
            return Err(name_taken(name));
        }
        // No rotation can begin while this holds the installation's row.
        self.follow_keys_in(&mut access).await?;
        let (head, keys) = (Head::default(), self.keyring.keys());
        head.save(&mut access, tenant, keys.newest()).await?;
        let mut change = self.change_in(access, tenant, Actor::Operator).await?;
        change.audit("tenant.create", &tenant, None, Some(json!({"name": name}))).await?;
        change.start_log(None).await?;
        Ok(change)
    }
}

impl Reader {
    /// Reads the tenant's settings.
    pub async fn settings(&mut self) -> Result<Settings> {
        let sql = format!("{SETTINGS} WHERE id = $1");
        let rows = self.access.fetch(sql, vec![self.tenant.cell()]).await?;
        settings(rows.first().ok_or(Error::NotFound("tenant"))?)
    }

    /// Reads the version of the tenant's configuration.
    pub async fn version(&mut self) -> Result<i64> {
        let sql = "SELECT version AS value FROM tenants WHERE id = $1";
        self.access.value(sql, vec![self.tenant.cell()]).await?.ok_or(Error::NotFound("tenant"))
    }
}

impl Change {
    /// Stores and audits the tenant's settings. A new retention makes a purge due at once.
    pub async fn update_settings(&mut self, settings: &mut Settings) -> Result<(), Problem> {
        let before = self.settings().await?;
        settings.version = before.version + 1;
        let Settings { name, two_person_review, hitl_rules, allowed_clients, version, .. } =
            &*settings;
        let tenant = self.tenant;
        let sql = "UPDATE tenants
            SET (name, two_person_review, hitl_rules, allowed_clients, settings_version, arguments_in_email,
                auditor_role) = ($2, $3, $4, $5, $6, $7, $8)
            WHERE id = $1 AND NOT EXISTS (SELECT 1 FROM tenants WHERE name = $2 AND id <> $1)";
        let cells = vec![
            tenant.cell(),
            name.cell(),
            two_person_review.cell(),
            hitl_rules.cell(),
            allowed_clients.cell(),
            version.cell(),
            settings.arguments_in_email.cell(),
            settings.auditor_role.cell(),
        ];
        if self.access.run(sql, cells).await? == 0 {
            return Err(name_taken(name));
        }
        if settings.retention_days != before.retention_days {
            let sql = "UPDATE tenants SET retention_days = $2, purge_due_at = 0 WHERE id = $1";
            self.access.run(sql, vec![tenant.cell(), settings.retention_days.cell()]).await?;
        }
        self.touched.insert(Part::Tenant);
        let (before, after) = (Some(audited(&before)), Some(audited(settings)));
        Ok(self.audit("settings.update", &tenant, before, after).await?)
    }

    /// Raises the configuration's version, and signals the instances. By itself, this makes every
    /// instance read the whole configuration again.
    pub async fn raise_version(&mut self) -> Result<()> {
        self.signal().await?;
        let cells = vec![self.tenant.cell()];
        self.access
            .run("UPDATE tenants SET version = version + 1 WHERE id = $1", cells)
            .await
            .map(drop)
    }
}
