//! The tokens that are allowed: those that an engine reads as the tokenizer does, whatever the
//! server's settings.

use bawwab_model::Driver::{self, Mssql, Mysql, Oracle, Postgres};
use sqlparser::tokenizer::{Token, Word};

use super::{refused::Reason, words::List};

pub(super) fn check(driver: Driver, token: &Token, source: &str) -> Result<(), Reason> {
    let allowed = match (token, driver) {
        (Token::Word(word), _) => return check_word(driver, word, source),
        (Token::Number(_, long), _) => !long,
        (Token::HexStringLiteral(digits) | Token::SingleQuotedByteStringLiteral(digits), _) => {
            digits.chars().all(|digit| digit.is_ascii_hexdigit()) && !source.contains('\\')
        }
        (Token::SingleQuotedString(_), Postgres | Mssql | Oracle)
        | (Token::NationalStringLiteral(_), Mssql | Oracle) => true,
        (Token::SingleQuotedString(_) | Token::DoubleQuotedString(_), Mysql)
        | (Token::NationalStringLiteral(_), Postgres | Mysql)
        | (Token::EscapedStringLiteral(_) | Token::UnicodeStringLiteral(_), Postgres) => {
            return check_backslashes(source);
        }
        (Token::DollarQuotedString(string), Postgres) => {
            string.tag.as_deref().is_none_or(|tag| !tag.starts_with(char::is_numeric))
        }
        (
            Token::QuoteDelimitedStringLiteral(string)
            | Token::NationalQuoteDelimitedStringLiteral(string),
            Oracle,
        ) => string.start_quote.is_ascii_graphic() && string.start_quote != '\'',
        (Token::Placeholder(_), Postgres) => is_numbered(source, "$"),
        (Token::Placeholder(_), Mysql) => source == "?",
        _ => List::Symbols.has(driver, source),
    };
    if allowed { Ok(()) } else { Err(Reason::Token(source.to_owned())) }
}

/// Refuses runs of three tokens that the parser may take for something harmless.
pub(super) fn check_run(run: &[&Token]) -> Result<(), Reason> {
    match run {
        [_, value, next] if is(value, "operator") && **next == Token::LParen => {
            Err(Reason::Construct { what: "OPERATOR()", instead: "Write the operator itself" })
        }
        [which, value, next]
            if (is(which, "next") || is(which, "previous"))
                && is(value, "value")
                && is(next, "for") =>
        {
            Err(Reason::remove("A sequence"))
        }
        [Token::Word(_), Token::Period, _] | [Token::RParen, Token::Period, Token::Mul] => Ok(()),
        // To PostgreSQL, `(1).pg_sleep` is `pg_sleep(1)`.
        [before, Token::Period, after] => Err(Reason::Column(format!("{before}.{after}"))),
        _ => Ok(()),
    }
}

/// A token as it is sent.
pub(super) fn spell(driver: Driver, token: &Token, source: &str) -> String {
    match (token, driver) {
        // This form means the same whatever `standard_conforming_strings` is.
        (Token::SingleQuotedString(_), Postgres) if source.contains('\\') => {
            format!("E{}", source.replace('\\', r"\\"))
        }
        _ => source.to_owned(),
    }
}

fn check_word(driver: Driver, word: &Word, source: &str) -> Result<(), Reason> {
    let name = word.value.as_str();
    let quoted = word.quote_style.is_some();
    let plain = if quoted {
        // Not every engine has a way to escape a quote within a name.
        !name.is_empty() && !name.contains(['"', '`', ']'])
    } else {
        let is_part = |part: char| part.is_alphanumeric() || matches!(part, '_' | '$' | '#');
        let starts_well = name.starts_with(|first: char| first.is_alphabetic() || first == '_');
        (starts_well && name.chars().all(is_part)) || (driver == Mssql && is_numbered(name, "@p"))
    };
    if !plain || List::Forbidden.has(driver, name.trim_end()) {
        return Err(Reason::Token(source.to_owned()));
    }
    if !quoted && List::Reserved.has(driver, name) {
        return Err(Reason::Reserved(source.to_owned()));
    }
    Ok(())
}

/// Whether a backslash escapes a quote, and so where the string ends, is a setting of the server.
fn check_backslashes(source: &str) -> Result<(), Reason> {
    let unpaired = source.replace(r"\\", "");
    if source.chars().last().is_some_and(|quote| unpaired.contains(&format!("\\{quote}"))) {
        let what = "A backslash before a quote";
        return Err(Reason::Construct { what, instead: "Double the quote, or use a parameter" });
    }
    Ok(())
}

/// Whether this is a parameter such as `$1`.
fn is_numbered(source: &str, prefix: &str) -> bool {
    let digits = source.to_ascii_lowercase().strip_prefix(prefix).map(str::parse::<u16>);
    matches!(digits, Some(Ok(_)))
}

pub(super) fn is(token: &Token, keyword: &str) -> bool {
    matches!(token, Token::Word(Word { value, quote_style: None, .. })
        if value.eq_ignore_ascii_case(keyword))
}
