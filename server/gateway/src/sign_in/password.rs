//! Signing in, with a password or an invitation.

use std::sync::Arc;

use bawwab_model::{
    AcceptInvitation, Actor, Code, FieldError, Flaw, OpenedLink, Problem, SignIn, User,
};
use bawwab_store::{
    Bearer, Filter, Login, PasswordHash, PasswordReset, ProviderAccount, ProviderSession, Reader,
};
use chrono::TimeDelta;

use super::{SignInService, session::SignedIn};
use crate::{
    admin::people::{leaving::end_personal_access, tenant::keep_named, users::are_passwords_on},
    auth::check_resumed,
    identity::Person,
    result::Result,
};

const MOST_ATTEMPTS: u32 = 10;
const INVITATION_LIFE: TimeDelta = TimeDelta::days(7);

impl SignInService {
    /// Signs a person in with their email and password. `browser` is the cookie of an earlier
    /// [`SignedIn`], if there is one.
    pub async fn sign_in(
        self: &Arc<Self>,
        typed: SignIn,
        browser: Option<&str>,
    ) -> Result<SignedIn> {
        let SignIn { email, password, tenant } = typed;
        let attempts = self.store.count_attempt(&email).await?;
        let mut accounts = Vec::new();
        for (id, user) in self.store.locate::<User>(Filter::by("email", &email)).await? {
            let mut reader = self.store.read(id);
            let name = reader.settings().await?.name;
            let hash = reader.find::<Login>(&user.id).await?.and_then(|login| login.password_hash);
            accounts.extend(hash.map(|hash| (name, hash, Person::of(id, user))));
        }
        // Whichever tenant was named, each of these has lost an attempt.
        let tried: Vec<Person> = accounts.iter().map(|(.., person)| person.clone()).collect();
        if let Some(typed) = &tenant {
            keep_named(&mut accounts, typed, |(name, ..)| name);
        }
        if attempts == MOST_ATTEMPTS + 1 {
            self.audit_failure("session.lock", &tried);
        }
        if attempts > MOST_ATTEMPTS {
            let browser = browser.unwrap_or_default();
            accounts.retain(|(_, hash, _)| self.store.knows_browser(browser, hash));
            if accounts.is_empty() || self.store.count_attempt_from(browser).await? > MOST_ATTEMPTS
            {
                let why = "There were too many attempts for this email. Try again in 15 minutes, or from a browser that has signed in before.";
                return Err(Code::TooManyAttempts.because(why).retry_after(15 * 60));
            }
        }
        if accounts.is_empty() {
            // The same work as for a wrong password, so that the time does not tell them apart.
            PasswordHash::of(password.clone()).await?;
        }
        let mut fitting = Vec::new();
        for (_, hash, person) in accounts {
            if hash.fits(password.clone()).await? {
                fitting.push((hash, person));
            }
        }
        let Some((hash, person)) = fitting.pop() else {
            if self.store.count_failure(&email).await? == 1 {
                self.audit_failure("session.fail", &tried);
            }
            return Err(Code::WrongPassword.because("The email or the password is wrong."));
        };
        if !fitting.is_empty() {
            let detail = "is required, since this email and password fit several".to_owned();
            return Err(FieldError { detail, ..Flaw::Required.at("tenant") }.into());
        }
        check_passwords_are_on(&mut self.config.read(&person)).await?;
        check_resumed(&mut self.config.read(&person)).await?;
        let person = self.check_not_refused(person).await?;
        self.note_session(&person, "session.create").await?;
        // Neither another tenant's account nor a known browser may buy others more guesses.
        if attempts <= MOST_ATTEMPTS
            && self.store.locate::<User>(Filter::by("email", &email)).await?.len() == 1
        {
            self.store.forget_attempts(&email).await?;
        }
        Ok(SignedIn { person, browser: self.store.vouch_for_browser(&hash)? })
    }

    /// Audits a failed sign-in in the background, so that the answer's time does not tell who has
    /// an account. Only a window's first failure and its lock come here, so guessing cannot fill
    /// the log.
    fn audit_failure(&self, action: &'static str, accounts: &[Person]) {
        for account in accounts {
            let (store, tenant, user) = (self.store.clone(), account.tenant, account.user.id);
            self.runtime.spawn("audit a failed sign-in", async move {
                let mut change = store.change(tenant, Actor::System).await?;
                change.audit(action, &user, None, None).await?;
                Ok(change.commit().await?)
            });
        }
    }

    /// Sets the password of a user who has a link for that, and signs them in. An invitation lets an
    /// admin in even when passwords are off, which is the way back from a broken provider.
    pub async fn accept_invitation(
        self: &Arc<Self>,
        accepted: AcceptInvitation,
    ) -> Result<SignedIn> {
        let bearer = Bearer::parse(&accepted.token).ok_or_else(invitation_invalid)?;
        let (user, is_invited) = self.invitee(&mut self.store.read(bearer.tenant), &bearer).await?;
        if !is_invited {
            self.check_not_refused(Person::of(bearer.tenant, user.clone())).await?;
        }
        let password = PasswordHash::of(accepted.password.0).await?;
        let actor = Person::of(bearer.tenant, user).actor();
        let mut change = self.store.change(bearer.tenant, actor).await?;
        // Again, now that nobody else can be using it.
        let (user, is_invited) = self.invitee(&mut change, &bearer).await?;
        if !(is_invited && user.roles.is_admin()) {
            check_passwords_are_on(&mut change).await?;
        }
        check_resumed(&mut change).await?;
        let browser = self.store.vouch_for_browser(&password)?;
        // The link may be in the hands of an admin, who made it or changed where it was sent.
        end_personal_access(&self.approvals, &mut change, user.id).await?;
        // So may an identity that was linked by whoever had an earlier invitation.
        if is_invited {
            change.forget::<ProviderAccount>(Filter::by("id", &user.id)).await?;
            change.forget::<ProviderSession>(Filter::by("id", &user.id)).await?;
        }
        change.set_password(user.id, password).await?;
        change.commit().await?;
        Ok(SignedIn { person: Person::of(bearer.tenant, user), browser })
    }

    /// Refuses a link that would not work, and uses nothing up.
    pub async fn check_link(&self, OpenedLink { token }: OpenedLink) -> Result<()> {
        if self.store.is_setup_token(&token).await? {
            return Ok(());
        }
        let bearer = Bearer::parse(&token).ok_or_else(invitation_invalid)?;
        self.invitee(&mut self.store.read(bearer.tenant), &bearer).await.map(drop)
    }

    /// Finds whose link this is, and says whether it is an invitation or is for a lost password.
    async fn invitee(&self, reader: &mut Reader, bearer: &Bearer) -> Result<(User, bool)> {
        let now = self.store.now();
        let live = Filter::by("invitation_hash", &bearer.hash)
            .at_least("invited_at", &(now - INVITATION_LIFE));
        if let Some(login) = reader.first::<Login>(live).await? {
            return Ok((reader.get(&login.id).await?, true));
        }
        let live = Filter::by("hash", &bearer.hash).at_least("expires_at", &now);
        let reset: PasswordReset = reader.first(live).await?.ok_or_else(invitation_invalid)?;
        let user = reader.find::<User>(&reset.id).await?.filter(|it| !it.was_refused);
        Ok((user.ok_or_else(invitation_invalid)?, false))
    }
}

async fn check_passwords_are_on(reader: &mut Reader) -> Result<()> {
    match are_passwords_on(reader).await? {
        true => Ok(()),
        false => Err(Code::PasswordsOff.because("This tenant's people sign in by single sign-on.")),
    }
}

fn invitation_invalid() -> Problem {
    Code::LinkInvalid.because("This link has been used or has expired. Ask for another.")
}
