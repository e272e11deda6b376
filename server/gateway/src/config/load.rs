//! Making a snapshot: from an earlier one and the parts that have changed since, or from nothing.

use std::collections::BTreeSet;

use bawwab_model::{Agent, AgentId, Connector, ConnectorId, NodeId, OrgNode, User};
use bawwab_policy::{Config, Parts, Rules};
use bawwab_store::{Filter, Part, Reader, Store};

use super::{recent::Recent, snapshot::Snapshot};
use crate::result::Result;

/// Each part takes a few queries, so beyond this many it is quicker to read everything.
const MOST_PARTS: usize = 2000;

impl Snapshot {
    /// Loads a version, reusing what has not changed since `known`. `known` must be of a version
    /// that was committed, or that this transaction made.
    pub(super) async fn load(
        store: &Store,
        reader: &mut Reader,
        version: i64,
        known: Option<&Self>,
    ) -> Result<Self> {
        if let Some(known) = known
            && let Some(parts) = reader.changed_parts(known.version, version).await?
            && parts.iter().filter(|part| !matches!(part, Part::Held(..))).count() <= MOST_PARTS
        {
            let mut snapshot = Self { version, ..known.clone() };
            snapshot.read_again(store, reader, parts).await?;
            return Ok(snapshot);
        }
        Self::load_whole(store, reader, version).await
    }

    async fn load_whole(store: &Store, reader: &mut Reader, version: i64) -> Result<Self> {
        let parts = Parts {
            hitl_rules: reader.settings().await?.hitl_rules,
            nodes: reader.journaled(Filter::all()).await?,
            agents: reader.journaled(Filter::all()).await?,
            grants: reader.journaled(Filter::all()).await?,
            policies: reader.journaled(Filter::all()).await?,
            engagements: reader.journaled(Filter::all()).await?,
            connectors: Vec::new(),
        };
        let recent = Recent::load(reader, store.clock.now()).await?;
        let mut snapshot = Self {
            version,
            config: Config::new(parts),
            targets: Default::default(),
            sign_ins: Default::default(),
            exposed: Default::default(),
            awaits_review: false,
            recent,
        };
        snapshot.read_stops(reader).await?;
        for user in reader.journaled(Filter::all()).await? {
            snapshot.config.put_user(user);
        }
        for connector in reader.journaled::<Connector>(Filter::all()).await? {
            snapshot.put_connector(store, reader, connector).await?;
        }
        Ok(snapshot)
    }

    async fn read_again(
        &mut self,
        store: &Store,
        reader: &mut Reader,
        parts: BTreeSet<Part>,
    ) -> Result<()> {
        // A connector that has only now got the connection or the secret has changed itself.
        let mut connectors = BTreeSet::<ConnectorId>::new();
        for part in parts {
            match part {
                Part::Tenant => {
                    let hitl_rules = reader.settings().await?.hitl_rules;
                    self.config.put_tenant(hitl_rules, rules(reader, inherited_from(None)).await?);
                    self.read_stops(reader).await?;
                }
                Part::Node(id) => self.read_org_unit(reader, id).await?,
                Part::Agent(id) => self.read_agent(reader, id).await?,
                Part::Connector(id) => connectors.extend([id]),
                Part::Connection(id) => {
                    connectors.extend(self.connection(id).ok().map(|(it, _)| it.connector.id));
                }
                Part::Secret(name) => {
                    connectors.extend(self.users_of(&name).iter().map(|it| it.id));
                }
                Part::User(id) => match reader.journaled_by::<User>("id", &id).await? {
                    Some(user) => self.config.put_user(user),
                    None => self.config.remove_user(id),
                },
                Part::Held(agent, tool) => self.recent.note_held(agent, tool),
            }
        }
        for id in connectors {
            self.read_connector(store, reader, id).await?;
        }
        let now = store.clock.now();
        if self.recent.is_old(now) {
            self.recent = Recent::load(reader, now).await?;
        }
        Ok(())
    }

    async fn read_stops(&mut self, reader: &mut Reader) -> Result<()> {
        self.config.put_stops(reader.journaled(Filter::all()).await?);
        self.awaits_review = reader.awaits_review().await?;
        Ok(())
    }

    async fn read_org_unit(&mut self, reader: &mut Reader, id: NodeId) -> Result<()> {
        match reader.journaled_by::<OrgNode>("id", &id).await? {
            Some(node) => {
                let rules = rules(reader, inherited_from(Some(id))).await?;
                self.config.put_org_unit(node, rules);
            }
            None => self.config.remove_org_unit(id),
        }
        Ok(())
    }

    async fn read_agent(&mut self, reader: &mut Reader, id: AgentId) -> Result<()> {
        match reader.journaled_by::<Agent>("id", &id).await? {
            Some(agent) => {
                let rules = rules(reader, Filter::by("agent_id", &id)).await?;
                let engagements = reader.journaled(Filter::by("agent_id", &id)).await?;
                self.config.put_agent(agent, rules, engagements);
            }
            None => self.config.remove_agent(id),
        }
        Ok(())
    }
}

/// Selects the rules on an org unit, or with `None` the tenant-wide ones.
fn inherited_from(node: Option<NodeId>) -> Filter {
    Filter::by("agent_id", &None::<AgentId>).and("node_id", &node)
}

async fn rules(reader: &mut Reader, level: Filter) -> Result<Rules> {
    let grants = reader.journaled(level.clone()).await?;
    let policies = reader.journaled(level).await?;
    Ok(Rules::new(grants, policies))
}
