//! A mail server that can be down while a test moves the clock. `end2end` uses a real one.

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use parking_lot::Mutex;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
};

#[derive(Debug)]
pub struct Mail {
    pub to: String,
    pub text: String,
}

#[derive(Clone, Default)]
pub struct MailServer {
    pub url: String,
    pub is_down: Arc<Mutex<bool>>,
    received: Arc<Mutex<Vec<Mail>>>,
}

impl MailServer {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let this =
            Self { url: format!("smtp://{}", listener.local_addr().unwrap()), ..Self::default() };
        let server = this.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(server.clone().talk(stream));
            }
        });
        this
    }

    /// What has come since the last time, by recipient.
    pub fn take(&self) -> Vec<Mail> {
        let mut all = std::mem::take(&mut *self.received.lock());
        all.sort_by(|one, other| one.to.cmp(&other.to));
        all
    }

    async fn talk(self, stream: TcpStream) -> std::io::Result<()> {
        let (reading, mut writing) = stream.into_split();
        let (mut lines, mut to) = (BufReader::new(reading).lines(), String::new());
        let greeting = if *self.is_down.lock() { "421 down\r\n" } else { "220 ready\r\n" };
        writing.write_all(greeting.as_bytes()).await?;
        while let Some(line) = lines.next_line().await? {
            if let Some(address) = line.strip_prefix("RCPT TO:") {
                to = address.trim_matches(['<', '>']).to_owned();
            } else if line == "DATA" {
                writing.write_all(b"354 go on\r\n").await?;
                let mut message = String::new();
                while let Some(line) = lines.next_line().await?.filter(|it| it != ".") {
                    message.extend([&line, "\n"]);
                }
                self.received.lock().push(Mail { to: to.clone(), text: text_of(&message) });
            }
            writing.write_all(b"250 fine\r\n").await?;
        }
        Ok(())
    }
}

fn text_of(message: &str) -> String {
    let (headers, body) = message.split_once("\n\n").unwrap();
    let text = if headers.contains("Encoding: base64") {
        String::from_utf8(BASE64_STANDARD.decode(body.replace('\n', "")).unwrap()).unwrap()
    } else if headers.contains("Encoding: quoted-printable") {
        let escaped = body.replace("=\n", "").replace('%', "%25").replace('=', "%");
        url::form_urlencoded::parse(escaped.replace('+', "%2B").replace('&', "%26").as_bytes())
            .map(|(it, _)| it)
            .collect()
    } else {
        body.to_owned()
    };
    text.replace('\r', "")
}
