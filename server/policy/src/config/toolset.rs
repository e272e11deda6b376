//! Each connector's tools, and how a name finds one.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::{Arc, OnceLock},
};

use bawwab_model::{
    ConnectionId, ConnectorId, DEEPEST_JSON, FieldError, JsonObject, Pattern, Tool, nesting,
};
use serde_json::Value;

use super::{Config, ConnectionState, ConnectorState};
use crate::{
    Schema, aliases::Aliases, arguments, catalog, pattern::Named, review,
    schema::add_required_defaults, search::ToolTerms,
};

#[derive(Debug)]
pub(super) struct Toolset {
    pub owner: Arc<ConnectorState>,
    by_name: BTreeMap<String, Arc<Listing>>,
    by_wire_name: HashMap<String, Arc<Listing>>,
}

/// A tool that a connector has or had.
#[derive(Debug)]
pub(crate) struct Listing {
    pub owner: Arc<ConnectorState>,
    pub name: String,
    pub full_name: String,
    /// Its index among its owner's reviewed tools.
    pub place: Option<usize>,
    /// Filled on first use, so that a tool which nobody may call costs no compiling.
    pub compiled: OnceLock<Option<Arc<Reviewed>>>,
    /// The connections whose list of the server's tools lacks it.
    pub unseen_by: Vec<ConnectionId>,
    /// Only git calls it, so it is not listed, and no name finds it.
    pub is_git: bool,
}

#[derive(Debug)]
pub(crate) struct Reviewed {
    pub tool: Tool,
    pub schema: Schema,
    /// The reviewer's, and those that the catalog has added since the review.
    pub limits: Vec<Schema>,
    pub lacks_an_argument: bool,
    pub aliases: Aliases,
    /// Whether its output schema is fit to list. Only a list of tools asks.
    pub lists_output_schema: OnceLock<bool>,
    pub search_terms: OnceLock<ToolTerms>,
}

impl Reviewed {
    /// Compiles a tool's schemas. Returns `None` if one no longer compiles.
    pub fn compile(tool: Tool, newer_limits: Option<JsonObject>) -> Option<Self> {
        let limits = tool.limits.iter().chain(&newer_limits).map(Schema::compile);
        Some(Self {
            schema: Schema::compile(&tool.definition.input_schema).ok()?,
            limits: limits.collect::<Result<_, _>>().ok()?,
            lacks_an_argument: !arguments::missing(&tool).is_empty(),
            aliases: Aliases::of(&tool.definition.input_schema),
            lists_output_schema: OnceLock::new(),
            search_terms: OnceLock::new(),
            tool,
        })
    }

    /// Checks arguments against the tool's input schema.
    pub fn check(&self, arguments: &Value) -> Result<(), Vec<FieldError>> {
        if nesting(arguments) > DEEPEST_JSON {
            let why = format!("must nest at most {DEEPEST_JSON} deep");
            return Err(vec![FieldError::invalid("arguments", why)]);
        }
        self.schema.check(arguments)
    }

    /// Like [`Self::check`], but first gives the required arguments that are missing their defaults.
    pub fn complete(&self, arguments: &mut Value) -> Result<(), Vec<FieldError>> {
        self.check(arguments).or_else(|_| {
            add_required_defaults(&self.tool.definition.input_schema.clone().into(), arguments);
            self.check(arguments)
        })
    }
}

impl Listing {
    /// The tool as it was reviewed, compiled on first use. `None` until a person adopts it, and if
    /// its schemas no longer compile.
    pub fn reviewed(&self) -> Option<&Arc<Reviewed>> {
        let compile = || {
            let tool = self.owner.tools.get(self.place?)?;
            let newer = catalog::newer_limits(&self.owner.connector.system, tool);
            Reviewed::compile(tool.clone(), newer).map(Arc::new)
        };
        self.compiled.get_or_init(compile).as_ref()
    }
}

impl Toolset {
    /// Schemas that `previous` has compiled already are not compiled again.
    pub fn new(owner: Arc<ConnectorState>, previous: Option<&Self>) -> Self {
        let slug = &owner.connector.slug;
        let previous = previous.filter(|it| it.owner.connector.system == owner.connector.system);
        let mut by_name = BTreeMap::<String, Arc<Listing>>::new();
        let mut by_wire_name = HashMap::<String, Arc<Listing>>::new();
        // First, so that a server's own tool cannot take one of these names.
        for listing in Listing::of_git(&owner) {
            by_name.insert(listing.name.clone(), Arc::new(listing));
        }
        let views: Vec<View<'_>> = owner.connections.iter().filter_map(view).collect();
        let reviewed = owner.tools.iter().enumerate().map(|(at, it)| (&it.definition, Some(at)));
        let live = owner.usable().filter_map(ConnectionState::live_tools).flatten();
        for (definition, place) in reviewed.chain(live.map(|definition| (definition, None))) {
            let name = definition.name.as_str();
            if by_name.contains_key(name) {
                continue;
            }
            let tool = place.and_then(|at| owner.tools.get(at));
            let wire_name = match tool {
                Some(tool) => tool.wire_name.clone(),
                None => review::wire_name(slug, name, |taken| by_wire_name.contains_key(taken)),
            };
            let known = previous.zip(tool).and_then(|(previous, tool)| previous.compiled(tool));
            let blind = views.iter().filter(|(_, seen)| !seen.contains(name));
            let listing = Arc::new(Listing {
                owner: owner.clone(),
                name: name.to_owned(),
                full_name: format!("{slug}.{name}"),
                place,
                compiled: known.map(|known| OnceLock::from(Some(known))).unwrap_or_default(),
                unseen_by: blind.map(|(connection, _)| *connection).collect(),
                is_git: false,
            });
            by_wire_name.insert(wire_name, listing.clone());
            by_name.insert(name.to_owned(), listing);
        }
        Self { owner: owner.clone(), by_name, by_wire_name }
    }

    fn compiled(&self, tool: &Tool) -> Option<Arc<Reviewed>> {
        let known = self.by_name.get(&tool.definition.name)?.compiled.get()?.as_ref()?;
        (known.tool == *tool).then(|| known.clone())
    }
}

/// A connection, and the names of the tools that it has seen.
type View<'a> = (ConnectionId, HashSet<&'a str>);

fn view(state: &ConnectionState) -> Option<View<'_>> {
    let names = state.live_tools()?.iter().map(|tool| tool.name.as_str());
    Some((state.connection.id, names.collect()))
}

/// A slug has neither a dot nor an underscore, and starts both of a tool's names.
impl Config {
    /// Finds a tool by its full name or its wire name. git's tools are left out.
    pub(crate) fn listing(&self, name: &str) -> Option<&Arc<Listing>> {
        let found = match name.contains('.') {
            true => self.by_full_name(name),
            false => self.toolset(name.split_once('_')?.0)?.by_wire_name.get(name),
        };
        found.filter(|listing| !listing.is_git)
    }

    /// Finds a tool by its full name, even one of git's.
    pub(crate) fn by_full_name(&self, full_name: &str) -> Option<&Arc<Listing>> {
        let (slug, name) = full_name.split_once('.')?;
        self.toolset(slug)?.by_name.get(name)
    }

    /// Finds the reviewed tool that each connector has under this name of its own.
    pub(crate) fn reviewed_as(&self, name: &str) -> impl Iterator<Item = &Arc<Listing>> {
        self.by_id
            .values()
            .filter_map(move |it| it.by_name.get(name))
            .filter(|it| it.place.is_some())
    }

    /// Every tool, in the order of their full names. The next three functions keep that order.
    pub(crate) fn listings(&self) -> Vec<&Arc<Listing>> {
        in_order(self.by_id.values().map(Arc::as_ref).collect())
    }

    pub(crate) fn listings_of(&self, id: ConnectorId) -> impl Iterator<Item = &Arc<Listing>> {
        self.by_id.get(&id).into_iter().flat_map(|toolset| toolset.by_name.values())
    }

    pub(crate) fn listings_under(&self, slug: &str) -> impl Iterator<Item = &Arc<Listing>> {
        self.toolset(slug).into_iter().flat_map(|toolset| toolset.by_name.values())
    }

    /// The tools of the connectors that these patterns name. `None` unless each names one.
    pub(crate) fn listings_named<'p>(
        &self,
        patterns: impl Iterator<Item = &'p Pattern>,
    ) -> Option<Vec<&Arc<Listing>>> {
        let mut toolsets = Vec::new();
        for pattern in patterns {
            toolsets.push(self.toolset(pattern.head()?)?);
        }
        Some(in_order(toolsets))
    }
}

fn in_order(mut toolsets: Vec<&Toolset>) -> Vec<&Arc<Listing>> {
    toolsets.sort_by_key(|toolset| toolset.owner.connector.id);
    toolsets.dedup_by_key(|toolset| toolset.owner.connector.id);
    // With the dot, since `a-b.x` comes before `a.x`.
    toolsets.sort_by_cached_key(|toolset| format!("{}.", toolset.owner.connector.slug));
    toolsets.into_iter().flat_map(|toolset| toolset.by_name.values()).collect()
}

impl Listing {
    pub(crate) fn named(&self) -> Named<'_> {
        let source = self.owner.connector.system.source();
        Named { bare: &self.name, full: &self.full_name, source }
    }
}
