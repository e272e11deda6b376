//! The log: one line on stderr for each event, as text or as JSON.

use std::{fmt::Debug, io};

use anstream::eprintln;
use clap::{Args, ValueEnum};
use tracing::{field::Field, level_filters::LevelFilter};
use tracing_subscriber::{
    field::MakeExt,
    filter::Targets,
    fmt::{
        self,
        format::{Writer, debug_fn},
    },
    layer::SubscriberExt,
    util::SubscriberInitExt,
};

#[derive(Clone, Copy, Args)]
pub struct Log {
    /// `error`, `warn`, `info`, `debug` or `trace`.
    #[arg(long, global = true, env = "BAWWAB_LOG_LEVEL", default_value = "info")]
    log_level: LevelFilter,

    /// With `json`, each line of the log is one object.
    #[arg(long, global = true, env = "BAWWAB_LOG_FORMAT", default_value = "text")]
    #[arg(value_enum, ignore_case = true)]
    log_format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Log {
    /// Starts writing the log to stderr.
    pub fn start(self) {
        // Only our own lines: a library's may quote an address that holds a credential.
        let ours = Targets::new().with_target("bawwab", self.log_level);
        match self.log_format {
            Format::Text => {
                let lines = fmt::layer().with_writer(io::stderr).with_ansi(false);
                let lines = lines.fmt_fields(debug_fn(write_field).delimited(" "));
                tracing_subscriber::registry().with(lines).with(ours).init();
            }
            Format::Json => {
                let lines = fmt::layer()
                    .with_writer(io::stderr)
                    .json()
                    .flatten_event(true)
                    .with_span_list(false);
                tracing_subscriber::registry().with(lines).with(ours).init();
            }
        }
    }

    /// Says why the command has failed.
    pub fn report(self, error: &anyhow::Error) {
        let mut causes: Vec<String> = error.chain().map(ToString::to_string).collect();
        // The database's errors quote their own causes.
        causes.dedup_by(|cause, effect| effect.ends_with(cause.as_str()));
        let error = causes.join(": ");
        match self.log_format {
            Format::Text => eprintln!("error: {error}"),
            Format::Json => tracing::error!(%error, "failed"),
        }
    }
}

/// Quotes a value that could otherwise pass for another field or another line.
fn write_field(line: &mut Writer<'_>, field: &Field, value: &dyn Debug) -> std::fmt::Result {
    let shown = format!("{value:?}");
    // A `&str` comes in quotes already.
    let text = shown.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(&shown);
    let is_word = text.bytes().all(|it| it.is_ascii_graphic() && !matches!(it, b'"' | b'='));
    match field.name() {
        "message" if text.contains(char::is_control) => write!(line, "{text:?}"),
        "message" => line.write_str(text),
        name if is_word => [name, "=", text].into_iter().try_for_each(|it| line.write_str(it)),
        name => write!(line, "{name}={text:?}"),
    }
}
