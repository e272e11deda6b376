//! Asking the provider whether a person is still theirs, so that one whom it has dropped loses
//! their access without an admin's help.

use std::sync::Arc;

use bawwab_connectors::{Claims, Tokens};
use bawwab_model::{
    Actor, ApiKey, Code, Problem, SecretValue, SignOn, TenantId, Token, User, UserId,
};
use bawwab_store::{
    Change, Filter, OauthClient, ProviderAccount, ProviderSession, StoredSecret, StoredSession,
};
use chrono::TimeDelta;
use futures::future::join_all;

use super::{SignInService, groups::keeps_roles};
use crate::{
    identity::{Person, active_user},
    result::Result,
    upstream::refresh::{CLAIM, is_about_the_person},
};

/// How often a timer asks about someone who has a token, a key or a session.
const INTERVAL: TimeDelta = TimeDelta::hours(1);
/// How long a person's agents go on while the provider cannot be asked.
const LONGEST_UNCONFIRMED: TimeDelta = TimeDelta::hours(24);
const AT_ONCE: u32 = 8;

/// What came of asking.
enum Answer {
    /// The claims are `None` if the new tokens came without any that could be read.
    Vouches(Box<Tokens>, Option<Claims>),
    Refuses,
    Unknown,
}

impl SignInService {
    /// Asks the provider about a person who is linked to it, and refuses if they must sign on again.
    /// Their roles follow what it says.
    pub(crate) async fn confirm(self: &Arc<Self>, tenant: TenantId, id: UserId) -> Result<()> {
        let this = self.clone();
        // Stopping halfway would lose a refresh token that has been rotated.
        self.runtime.run_to_completion(async move { this.ask_and_follow(tenant, id).await }).await
    }

    async fn ask_and_follow(&self, tenant: TenantId, id: UserId) -> Result<()> {
        let mut reader = self.store.read(tenant);
        let Some(sign_on) = reader.find::<SignOn>(&tenant).await? else { return Ok(()) };
        let linked = Filter::by("issuer", &sign_on.issuer).and("id", &id);
        let Some(account) = reader.first::<ProviderAccount>(linked).await? else { return Ok(()) };
        let claimed = self.claim(tenant, id).await?;
        let answer = match &claimed {
            Some(session) => self.ask(&sign_on, session).await?,
            None => Answer::Unknown,
        };

        let mut change = self.store.change(tenant, Actor::System).await?;
        let (user, session): (User, Option<ProviderSession>) =
            (change.get(&id).await?, change.find(&id).await?);
        let before = user.clone();
        // If they have signed on meanwhile, the answer is about a token that no longer matters.
        let is_current = claimed.is_some()
            && claimed.map(|it| it.refresh_token)
                == session.as_ref().map(|it| it.refresh_token.clone());
        match (if is_current { answer } else { Answer::Unknown }, session) {
            (
                Answer::Vouches(tokens, claims),
                Some(ProviderSession { client: Some(client), .. }),
            ) => {
                note_confirmed(
                    &mut change,
                    id,
                    tokens.refresh.as_ref().map(|token| (&client, token)),
                )
                .await?;
                if let Some(claims) = claims.filter(|it| it.subject == account.subject) {
                    self.follow_claims(&mut change, &sign_on, &claims, id).await?;
                }
            }
            (Answer::Refuses, _) => {
                change.forget::<StoredSession>(Filter::by("user_id", &id)).await?;
                self.require_sign_on(&mut change, User { was_refused: true, ..user }).await?;
            }
            (_, Some(session)) if change.now < session.confirmed_at + LONGEST_UNCONFIRMED => {
                let due_at =
                    Some((change.now + INTERVAL).min(session.confirmed_at + LONGEST_UNCONFIRMED));
                change
                    .put(&ProviderSession {
                        due_at,
                        busy_until: session.busy_until.filter(|_| !is_current),
                        ..session
                    })
                    .await?;
            }
            (_, Some(session)) if !is_current && session.busy_until > Some(change.now) => {
                return Err(Code::Busy
                    .because("The provider is being asked about this person.")
                    .retry_after(1));
            }
            _ => self.require_sign_on(&mut change, user).await?,
        }
        let after: User = change.get(&id).await?;
        match after == before {
            true => change.commit().await?,
            false => self.config.apply(change).await.map(drop)?,
        }
        if after.needs_sign_on { Err(sign_on_needed()) } else { Ok(()) }
    }

    /// Asks the provider about someone who has given their password. It need not vouch for them,
    /// since a password is the way in while it is down, but it must not have refused them.
    pub(super) async fn check_not_refused(self: &Arc<Self>, person: Person) -> Result<Person> {
        let (tenant, id) = (person.tenant, person.user.id);
        self.confirm(tenant, id).await.or_else(unless_sign_on_needed)?;
        match active_user(&mut self.store.read(tenant), id).await? {
            User { was_refused: true, .. } => Err(sign_on_needed()),
            user => Ok(Person::of(tenant, user)),
        }
    }

    /// Asks about the people who are due, if they have a token, a key, a session or a standing
    /// approval to lose.
    pub(crate) async fn confirm_due(&self) -> Result<()> {
        let due = Filter::all().at_most("due_at", &self.store.now()).limit(AT_ONCE);
        let due = self.store.locate::<ProviderSession>(due).await?;
        join_all(due.into_iter().map(|(tenant, it)| self.confirm_if_in_use(tenant, it.id)))
            .await
            .into_iter()
            .collect()
    }

    async fn confirm_if_in_use(&self, tenant: TenantId, id: UserId) -> Result<()> {
        let mut change = self.store.change(tenant, Actor::System).await?;
        let (now, theirs) =
            (change.now, Filter::by("user_id", &id).at_least("expires_at", &change.now));
        let due =
            change.first::<ProviderSession>(Filter::by("id", &id).at_most("due_at", &now)).await?;
        let Some(session) = due else { return Ok(()) };
        let is_in_use = change.count::<Token>(theirs.clone()).await?
            + change.count::<StoredSession>(theirs).await?
            + change.count::<ApiKey>(Filter::by("owner_id", &id)).await?
            > 0
            || change.active_standing_approvals().await?.iter().any(|it| it.is_given_by(id));
        change
            .put(&ProviderSession { due_at: is_in_use.then_some(now + INTERVAL), ..session })
            .await?;
        change.commit().await?;
        match is_in_use {
            true => self.ask_and_follow(tenant, id).await.or_else(unless_sign_on_needed),
            false => Ok(()),
        }
    }

    /// Claims the asking, since a provider that rotates refresh tokens must see each only once.
    /// Returns `None` if there is no such token, or someone else is asking.
    async fn claim(&self, tenant: TenantId, id: UserId) -> Result<Option<ProviderSession>> {
        let mut change = self.store.change(tenant, Actor::System).await?;
        let (now, session) = (change.now, change.find::<ProviderSession>(&id).await?);
        let Some(free) =
            session.filter(|it| it.refresh_token.is_some() && it.busy_until <= Some(now))
        else {
            return Ok(None);
        };
        let claimed = ProviderSession { busy_until: Some(now + CLAIM * 2), ..free };
        change.put(&claimed).await?;
        change.commit().await?;
        Ok(Some(claimed))
    }

    async fn ask(&self, sign_on: &SignOn, session: &ProviderSession) -> Result<Answer> {
        // A token that another client of ours was given would be refused, and mean nothing.
        let Some(client) = session.client.as_ref().filter(|it| it.id == *sign_on.client_id) else {
            return Ok(Answer::Unknown);
        };
        let secret: StoredSecret =
            self.store.read(sign_on.id).one(Filter::by("name", &sign_on.secret)).await?;
        let secret = self.store.credential(sign_on.id, &secret, &client.token_endpoint.origin());
        let token = self
            .store
            .vault(sign_on.id, session.id, client)
            .credential(session.refresh_token.as_ref());
        let Some((secret, token)) = secret.zip(token) else { return Ok(Answer::Unknown) };
        let refreshing = async {
            self.egress.refresh(client, Some(self.vault.fetch(secret).await?), &token).await
        };
        let tokens = match refreshing.await {
            Ok(tokens) => tokens,
            Err(failure) if is_about_the_person(&failure) => return Ok(Answer::Refuses),
            Err(error) => {
                tracing::warn!(tenant = %sign_on.id, %error, "cannot ask the sign-on provider");
                return Ok(Answer::Unknown);
            }
        };
        let reading = async {
            let provider = self.egress.discover_openid(&sign_on.issuer).await?;
            self.egress.claims(&provider, client, &tokens, None, &sign_on.groups_claim).await
        };
        let claims = reading
            .await
            .inspect_err(|error| tracing::warn!(%error, "cannot read a person's claims"))
            .ok();
        Ok(Answer::Vouches(Box::new(tokens), claims))
    }

    async fn follow_claims(
        &self,
        change: &mut Change,
        sign_on: &SignOn,
        claims: &Claims,
        id: UserId,
    ) -> Result<()> {
        let user: User = change.get(&id).await?;
        // Entra leaves out an empty list, and others leave out any. Only a sign-on can tell.
        if claims.groups.is_none() && !keeps_roles(change, sign_on, &user, claims).await? {
            return self.require_sign_on(change, user).await;
        }
        self.follow_groups(change, sign_on, user, claims).await.map(drop)
    }

    /// Ends a person's clients and unstarted calls. Their accounts and pasted tokens are kept, and
    /// work again once they have signed on.
    async fn require_sign_on(&self, change: &mut Change, user: User) -> Result<()> {
        let theirs = Filter::by("user_id", &user.id);
        change.forget::<ProviderSession>(Filter::by("id", &user.id)).await?;
        if !user.needs_sign_on {
            change.delete_all::<Token>(theirs.clone().not("client", &None::<String>)).await?;
            self.approvals.cancel_calls(change, theirs, "Its person must sign on again").await?;
            change
                .update_as("user.require_sign_on", &mut User { needs_sign_on: true, ..user })
                .await?;
        }
        Ok(())
    }
}

/// Notes that the provider has just vouched for a user. A new refresh token replaces any other,
/// and the change must be applied.
pub(crate) async fn note_confirmed(
    change: &mut Change,
    id: UserId,
    refresh: Option<(&OauthClient, &SecretValue)>,
) -> Result<()> {
    let (client, refresh_token) = match (refresh, change.find::<ProviderSession>(&id).await?) {
        (Some((client, token)), _) => {
            (Some(client.clone()), change.vault(id, client).seal(Some(token))?)
        }
        (None, Some(earlier)) => (earlier.client, earlier.refresh_token),
        (None, None) => (None, None),
    };
    let (confirmed_at, due_at) = (change.now, Some(change.now + INTERVAL));
    change
        .put(&ProviderSession { id, client, refresh_token, confirmed_at, busy_until: None, due_at })
        .await?;
    let user: User = change.get(&id).await?;
    if user.needs_sign_on {
        change
            .update_as(
                "user.confirm",
                &mut User { needs_sign_on: false, was_refused: false, ..user },
            )
            .await?;
    }
    Ok(())
}

pub(crate) fn sign_on_needed() -> Problem {
    Code::SignOnNeeded
        .because("Your organisation's provider must vouch for you again. Sign on there.")
}

fn unless_sign_on_needed(problem: Problem) -> Result<()> {
    if problem.code == Code::SignOnNeeded { Ok(()) } else { Err(problem) }
}
