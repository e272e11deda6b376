//! Sending email through the operator's SMTP server. No tenant chooses that address, so it does not
//! pass the egress guard.

use std::time::Duration;

use bawwab_model::{Address, Email, EmailId, trim};
use bawwab_policy::egress::is_loopback;
use lettre::{
    AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor,
    message::{
        Mailbox,
        header::{ContentType, HeaderName, HeaderValue},
    },
    transport::smtp::{
        self,
        authentication::Credentials,
        client::{Certificate, Tls, TlsParameters},
    },
};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use tokio::time::timeout;
use url::Url;

use crate::Egress;

const PATIENCE: Duration = Duration::from_secs(15);

/// One email, as plain text.
#[derive(Serialize, Deserialize)]
pub struct Letter {
    pub to: Email,
    pub subject: String,
    pub text: String,
}

/// Why the mail server cannot be used, or an email was not sent.
#[derive(Debug, thiserror::Error)]
pub enum MailError {
    #[error(
        "`--smtp-url` must be like `smtps://user:password@host` or `smtp://host:587`, with no query but `tls=off`"
    )]
    Url,
    #[error("`--smtp-url` has a password, which is not sent to another machine without TLS")]
    PlainPassword,
    #[error("`--mail-from` must be like `bawwab@example.com` or `Bawwab <bawwab@example.com>`")]
    Sender,
    #[error("the user's email address is not one that mail can be sent to")]
    Recipient(#[from] lettre::address::AddressError),
    #[error("the email cannot be written: {0}")]
    Message(#[from] lettre::error::Error),
    #[error("the mail server failed: {0}")]
    Server(#[from] smtp::Error),
    #[error("the mail server did not answer in time")]
    Timeout,
}

/// The operator's mail server, and the address that Bawwab writes from.
#[derive(Debug, Clone)]
pub struct Mailer {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Mailbox,
}

impl Mailer {
    /// Reads the operator's settings, and dials nothing. TLS is required, except on loopback or
    /// with `tls=off`.
    pub fn new(
        url: &str,
        from: Option<&str>,
        public_url: &Address,
        egress: &Egress,
    ) -> Result<Self, MailError> {
        let url: Url = trim(url).parse().map_err(|_| MailError::Url)?;
        let host = url.host_str().ok_or(MailError::Url)?;
        // Only the hosts of the web's own schemes are parsed as addresses.
        let is_local = format!("http://{host}").parse().is_ok_and(|it| is_loopback(&it));
        let host = host.trim_matches(['[', ']']);
        let (tls, port) = match (url.scheme(), url.query()) {
            ("smtps", None) => (Tls::Wrapper(tls_for(host, egress)?), 465),
            ("smtp", None) if !is_local => (Tls::Required(tls_for(host, egress)?), 587),
            ("smtp", Some("tls=off")) if !is_local && url.password().is_some() => {
                return Err(MailError::PlainPassword);
            }
            ("smtp", None | Some("tls=off")) => (Tls::None, 25),
            _ => return Err(MailError::Url),
        };
        let server = AsyncSmtpTransport::<Tokio1Executor>::builder_dangerous(host);
        let mut server = server.port(url.port().unwrap_or(port)).tls(tls);
        if let Some(password) = url.password() {
            let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
            server =
                server.credentials(Credentials::new(decoded(url.username()), decoded(password)));
        }
        let own = format!("Bawwab <bawwab@{}>", public_url.domain().unwrap_or("localhost"));
        let from = trim(from.unwrap_or(&own)).parse().map_err(|_| MailError::Sender)?;
        Ok(Self { transport: server.build(), from })
    }

    /// Hands an email to the server. Each attempt has the same `Message-ID`, so that a mailbox can
    /// drop a repeat.
    pub async fn send(&self, id: EmailId, letter: Letter) -> Result<(), MailError> {
        // Tells a mailbox not to answer that its owner is away.
        let automatic = HeaderName::new_from_ascii_str("Auto-Submitted");
        let message = Message::builder()
            .from(self.from.clone())
            .to(Mailbox::new(None, letter.to.parse()?))
            .subject(letter.subject)
            .message_id(Some(format!("<{id}@{}>", self.from.email.domain())))
            .raw_header(HeaderValue::new(automatic, "auto-generated".to_owned()))
            .header(ContentType::TEXT_PLAIN)
            .body(letter.text)?;
        let sent = timeout(PATIENCE, self.transport.send(message)).await;
        Ok(sent.map_err(|_| MailError::Timeout)?.map(drop)?)
    }
}

fn tls_for(host: &str, egress: &Egress) -> Result<TlsParameters, smtp::Error> {
    let mut tls = TlsParameters::builder(host.to_owned());
    if let Some(pem) = &egress.private_ca {
        tls = tls.add_root_certificate(Certificate::from_pem(pem)?);
    }
    tls.build_rustls()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_setting_that_is_unclear_or_would_expose_the_password_is_refused() {
        let egress = Egress::new(Default::default()).unwrap();
        let public_url = "https://bawwab.example.com".parse().unwrap();
        let read = |url, from| Mailer::new(url, from, &public_url, &egress);

        for url in ["mail.example.com", "http://mail.example.com", "smtp://mail.example.com?tls=no"]
        {
            assert!(matches!(read(url, None), Err(MailError::Url)), "{url}");
        }
        let exposed = read("smtp://me:secret@mail.example.com?tls=off", None);
        assert!(matches!(exposed, Err(MailError::PlainPassword)));
        assert!(matches!(read("smtp://mail.example.com", Some("Bawwab")), Err(MailError::Sender)));
        let mailer = read(" smtp://me:secret@[::1]?tls=off\n", None).unwrap();
        assert_eq!(mailer.from.to_string(), "Bawwab <bawwab@bawwab.example.com>");
    }
}
