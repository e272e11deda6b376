//! The people for whom agents may act.

use bawwab_model::{Code, Email, HitlRule, Principal, Problem, Role, Roles, Rule, User, UserId};

use super::{Config, Rules};
use crate::approval::qualifies;

/// What the door needs to know of a user who has access.
#[derive(Debug)]
pub struct Member {
    pub email: Email,
    pub roles: Roles,
}

impl Config {
    /// Adds or replaces a user. One who has no access for now is removed.
    pub fn put_user(&mut self, user: User) {
        match user.is_active() && !user.needs_sign_on {
            true => {
                self.people.insert_mut(user.id, Member { email: user.email, roles: user.roles })
            }
            false => self.remove_user(user.id),
        }
    }

    /// Removes a user.
    pub fn remove_user(&mut self, id: UserId) {
        self.people.remove_mut(&id);
    }

    /// Finds a user who has access.
    pub fn member(&self, id: UserId) -> Option<&Member> {
        self.people.get(&id)
    }

    /// Whether these roles approve by default, or some rule names one of them as an approver's.
    pub fn makes_approver(&self, roles: &Roles) -> bool {
        let has = |role: &Option<Role>| role.as_ref().is_some_and(|role| roles.has(role));
        let names = |hitl: &[HitlRule], rules: &Rules| {
            hitl.iter().any(|it| has(&it.approver_role))
                || rules
                    .policies
                    .iter()
                    .any(|it| has(&it.approver_role) || has(&it.escalate_to_role))
        };
        qualifies(roles, None)
            || names(&self.tenant.0, &self.tenant.1)
            || self.nodes.values().any(|(node, rules)| names(&node.hitl_rules, rules))
            || self.agents.values().any(|it| {
                let published = it.agent.published.as_ref();
                names(published.map_or(&[], |it| &it.manifest.hitl.rules), &it.rules)
            })
    }

    /// Part of the `agent` check: an agent for people acts only for one of them, and a service
    /// agent only for nobody. Returns the person, if there is one.
    pub fn check_person(&self, principal: Principal) -> Result<Option<&Member>, Problem> {
        let agent = self.agent(principal.agent_id);
        let refuse = |why: &str| Code::Unauthenticated.because(why).by(Rule::People);
        match principal.user_id.map(|id| self.member(id)) {
            None if agent.is_none_or(|it| it.people.is_none()) => Ok(None),
            None => Err(refuse("This agent is for people, so it acts only for one who signs in.")),
            Some(None) => {
                Err(refuse("This person's access has ended, or they must sign on again."))
            }
            Some(Some(member)) if agent.is_some_and(|it| it.admits(&member.roles)) => {
                Ok(Some(member))
            }
            Some(Some(_)) => {
                Err(refuse("This person has none of the roles that may use this agent."))
            }
        }
    }
}
