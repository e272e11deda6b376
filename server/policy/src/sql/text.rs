//! From text to tokens and back. Whatever an engine could split differently is dropped, spaced
//! apart or refused here.

use std::collections::BTreeMap;

use bawwab_model::Driver;
use sqlparser::{
    dialect::{Dialect, MsSqlDialect, MySqlDialect, OracleDialect, PostgreSqlDialect},
    parser::{Parser, ParserError},
    tokenizer::{Location, Token, TokenWithSpan, Tokenizer, Whitespace},
};

use super::{
    refused::{MAX_BYTES, MAX_TOKENS, Reason},
    simplify::simplified,
    token,
};

/// Unoptimised, the hungriest chain takes half of this. Only what is used becomes resident.
const STACK_PER_TOKEN: usize = 64 * 1024;
/// For the nesting that the parser limits, whose levels take more.
const STACK_BASE: usize = 8 * 1024 * 1024;

/// New text for the tokens that start at these places.
pub(super) type Edits = BTreeMap<Location, String>;

pub(super) struct Text<'a> {
    driver: Driver,
    pieces: Vec<Piece<'a>>,
}

struct Piece<'a> {
    token: TokenWithSpan,
    source: &'a str,
    after_space: bool,
}

impl<'a> Text<'a> {
    pub(super) fn split(driver: Driver, sql: &'a str) -> Result<Self, Reason> {
        if sql.len() > MAX_BYTES {
            return Err(Reason::TooLong);
        }
        if sql.contains('\0') {
            return Err(Reason::remove("A NUL character"));
        }
        // The tokenizer unwraps these comments, so they cannot be found among its tokens.
        if driver == Driver::Mysql && (sql.contains("/*!") || sql.contains("/*M!")) {
            return Err(Reason::remove("A comment that the server runs"));
        }
        let pieces = pieces(driver, sql.trim_start_matches('\u{feff}'))?;
        if pieces.len() > MAX_TOKENS {
            return Err(Reason::TooLong);
        }
        for piece in &pieces {
            token::check(driver, &piece.token.token, piece.source)?;
        }
        let tokens: Vec<&Token> = pieces.iter().map(|piece| &piece.token.token).collect();
        tokens.windows(3).try_for_each(token::check_run)?;
        Ok(Self { driver, pieces })
    }

    /// Parses all the tokens by `rule`, and gives the tree to `read`.
    ///
    /// The parser does not watch its stack everywhere: not in joins without `ON`, nor in a row
    /// pattern. So the tree is built, read and dropped on a stack that its tokens cannot fill.
    pub(super) fn parse<Tree, T>(
        &self,
        rule: impl FnOnce(&mut Parser<'_>) -> Result<Tree, ParserError>,
        read: impl FnOnce(&Tree) -> Result<T, Reason>,
    ) -> Result<T, Reason> {
        stacker::grow(STACK_BASE + STACK_PER_TOKEN * self.pieces.len(), || {
            let tokens: Vec<_> = self.pieces.iter().map(|piece| &piece.token).collect();
            let tokens = simplified(self.driver, &tokens);
            let mut parser = Parser::new(dialect(self.driver)).with_tokens_with_locations(tokens);
            let tree = rule(&mut parser)?;
            match parser.peek_token().token {
                Token::EOF => read(&tree),
                more => Err(Reason::Trailing(more.to_string())),
            }
        })
    }

    /// The tokens as they were written, but for `edits`. Printing the tree instead would trust the
    /// printer to escape and space every construct as each engine needs.
    pub(super) fn join(&self, mut edits: Edits) -> Result<String, Reason> {
        let mut sql = String::new();
        let mut previous: Option<&Token> = None;
        for Piece { token, source, after_space } in &self.pieces {
            let (place, token) = (token.span.start, &token.token);
            // Two tokens that touch could be one to the engine: a comment, a prefix, an operator.
            if previous.is_some_and(|last| *after_space || !(may_touch(last) || may_touch(token))) {
                sql.push(' ');
            }
            let edited = edits.remove(&place);
            sql.push_str(&edited.unwrap_or_else(|| token::spell(self.driver, token, source)));
            previous = Some(token);
        }
        if edits.is_empty() { Ok(sql) } else { Err(Reason::remove("This way to name a table")) }
    }
}

fn dialect(driver: Driver) -> &'static dyn Dialect {
    match driver {
        Driver::Postgres => &PostgreSqlDialect {},
        Driver::Mysql => &MySqlDialect {},
        Driver::Mssql => &MsSqlDialect {},
        Driver::Oracle => &OracleDialect,
    }
}

/// The tokens with their source, less spaces, comments and the semicolons at either end.
fn pieces(driver: Driver, sql: &str) -> Result<Vec<Piece<'_>>, Reason> {
    let tokens = Tokenizer::new(dialect(driver), sql)
        .tokenize_with_location()
        .map_err(|error| Reason::Unreadable(error.to_string()))?;
    let mut cursor = Cursor { rest: sql, place: Location { line: 1, column: 1 } };
    let mut pieces = Vec::new();
    let (mut after_space, mut ended) = (false, false);
    for token in tokens {
        let source = cursor.take_until(token.span.end);
        match token.token {
            // Engines and people disagree on whether the rest of that line is still a comment.
            Token::Whitespace(Whitespace::SingleLineComment { .. })
                if source.trim_end().contains('\r') =>
            {
                return Err(Reason::remove("A carriage return inside a comment"));
            }
            Token::Whitespace(_) => after_space = true,
            Token::SemiColon => ended = !pieces.is_empty(),
            _ if ended => return Err(Reason::Trailing(source.to_owned())),
            _ => {
                pieces.push(Piece { token, source, after_space });
                after_space = false;
            }
        }
    }
    Ok(pieces)
}

fn may_touch(token: &Token) -> bool {
    use Token::{Colon, Comma, DoubleColon, LBracket, LParen, Period, RBracket, RParen};
    matches!(token, LParen | RParen | LBracket | RBracket | Comma | Period | Colon | DoubleColon)
}

/// Counts lines and columns as the tokenizer does.
struct Cursor<'a> {
    rest: &'a str,
    place: Location,
}

impl<'a> Cursor<'a> {
    fn take_until(&mut self, end: Location) -> &'a str {
        let mut length = 0;
        for character in self.rest.chars() {
            if self.place >= end {
                break;
            }
            length += character.len_utf8();
            self.place = match character {
                '\n' => Location { line: self.place.line + 1, column: 1 },
                _ => Location { column: self.place.column + 1, ..self.place },
            };
        }
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }
}
