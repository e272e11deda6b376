//! Syntax that an engine has and the parser lacks. The parser is shown other tokens in its place,
//! and the engine gets the original ones.
//!
//! That is safe only because no rule hides a table, a function or a subquery: each one drops or
//! replaces nothing but keywords, literals and the names of columns, character sets and types
//! that MySQL has built in.

use bawwab_model::Driver::{self, Mssql, Mysql, Postgres};
use sqlparser::{
    keywords::Keyword,
    tokenizer::{Token, TokenWithSpan},
};

use super::{token::is, words::List};

/// For each engine, what it may be sent and what the parser is shown. In a pattern, `a|b` is either
/// word, `'` is a string, `0` is a number or a string, and `_` is a name. A `<` or a `>` marks a
/// word that must come before or after, and that stays.
const RULES: &[(Driver, &str, &str)] = &[
    (Postgres, "<between symmetric|asymmetric", ""),
    (Postgres, "<row|preceding|following exclude current row >)", ""),
    (Postgres, "<row|preceding|following exclude group|ties >)", ""),
    (Postgres, "<row|preceding|following exclude no others >)", ""),
    (Postgres, "<group <by distinct|all", ""),
    (Postgres, "<) . *", ""),
    (Postgres, "<(|, variadic", ""),
    // As a function that only computes, it must have an alias.
    (Postgres, "<from|join|lateral rows from >(", "coalesce"),
    (Postgres, "<) search depth|breadth first by _ set _", ""),
    (Postgres, "<) search depth|breadth first by _ , _ set _", ""),
    (Postgres, "<)|_ cycle _ set _ using _", ""),
    (Postgres, "<)|_ cycle _ , _ set _ using _", ""),
    (Postgres, "<)|_ cycle _ set _ to 0|true default 0|false using _", ""),
    (Postgres, "<_|)|' similar ' escape >'", "from"),
    (Mysql, "<) from first >over >(", ""),
    (Mysql, "interval >( >_|0 >,", "coalesce"),
    (Mysql, "sounds >like", ""),
    (Mysql, "year_month|day_hour|day_minute|day_second|day_microsecond", "day"),
    (Mysql, "hour_minute|hour_second|hour_microsecond", "hour"),
    (Mysql, "minute_second|minute_microsecond|second_microsecond", "minute"),
    (Mysql, "null on empty|error >)|null|error|default", ""),
    (Mysql, "<0|)|empty|signed|unsigned error on empty|error >)|null|error|default", ""),
    (Mysql, "<join <( <_ ,", "cross join"),
    (Mysql, "<join <( <_ <_ ,", "cross join"),
    (Mysql, "<join <( <_ <. <_ ,", "cross join"),
    (Mysql, "<join <( <_ <. <_ <_ ,", "cross join"),
    (Mysql, "default 0 on empty|error >)|null|error|default", ""),
    (Mysql, "<char|) charset _ >)", ""),
    (Mysql, "<char|) character set _ >)", ""),
    (Mysql, "<char <( <0 using _ >)", ""),
    (Mysql, "<, <0 using _ >)", ""),
    (Mysql, "at time zone ' >as", ""),
    (Mysql, "<( leading|trailing|both from", ""),
    (Mysql, "<mid <( <_ from >0", ","),
    (Mysql, "<desc|asc with rollup", ""),
    (Mysql, "<order <by <_ with rollup", ""),
];

/// The words of MySQL that a value follows, so that `mod(` after one is a call.
const BEFORE_A_VALUE: &str = "select|distinct|all|where|having|on|by|and|or|xor|not|case|when|then|else|between|like|interval|div|mod|from|for|binary";

/// Returns the tokens that the parser is to be shown.
pub(super) fn simplified(driver: Driver, tokens: &[&TokenWithSpan]) -> Vec<TokenWithSpan> {
    let (mut shown, mut place, mut open_cases) = (Vec::new(), 0, 0_usize);
    while let Some((before, rest @ [first, ..])) = tokens.split_at_checked(place) {
        let at = |token: Token| TokenWithSpan::new(token, first.span);
        let follows_dot = before.last().is_some_and(|it| it.token == Token::Period);
        let mut rules = RULES.iter().filter(|(of, ..)| *of == driver && !follows_dot);
        if let Some((length, stand_in)) = rules
            .find_map(|(_, pattern, stand_in)| Some((matched(pattern, before, rest)?, stand_in)))
        {
            shown.extend(stand_in.split_whitespace().map(|word| {
                at(if word == "," { Token::Comma } else { Token::make_keyword(word) })
            }));
            if length > 0 {
                place += length;
                continue;
            }
        }
        let is_call = rest.get(1).is_some_and(|next| next.token == Token::LParen);
        let after_value = before.last().is_some_and(|it| ends_a_value(&it.token));
        let token = &first.token;
        match (driver, token) {
            (_, Token::Word(_)) if follows_dot => shown.push((*first).clone()),
            (Mysql, Token::ExclamationMark) => shown.push(at(Token::Minus)),
            (Mysql, word) if is(word, "mod") && (after_value || !is_call) => {
                shown.push(at(Token::Mod))
            }
            (Mysql, word)
                if is(word, "offset")
                    && !rest.get(1).is_some_and(|next| is_a_count(&next.token)) =>
            {
                shown.push(at(as_name(word)));
            }
            (Postgres, word) if is(word, "isnull") && !is_call => {
                shown.extend(["is", "null"].map(|word| at(Token::make_keyword(word))));
            }
            (Postgres | Mysql, Token::Word(word))
                if is(token, "end") && open_cases == 0
                    || !is_call && List::Names.has(driver, &word.value) =>
            {
                shown.push(at(as_name(token)));
            }
            (_, word) if driver != Mssql && is(word, "top") => shown.push(at(as_name(token))),
            _ => {
                open_cases = (open_cases + usize::from(is(token, "case")))
                    .saturating_sub(usize::from(is(token, "end")));
                shown.push((*first).clone());
            }
        }
        place += 1;
    }
    shown
}

/// Returns how many tokens at the start of `rest` a pattern replaces, if it fits there.
fn matched(pattern: &str, before: &[&TokenWithSpan], rest: &[&TokenWithSpan]) -> Option<usize> {
    let parts = || pattern.split(' ');
    let context = parts().filter_map(|part| part.strip_prefix('<'));
    let earlier = before.get(before.len().checked_sub(context.clone().count())?..)?;
    let mut tokens = earlier.iter().chain(rest);
    let fits = |part: &str| {
        tokens.next().is_some_and(|it| is_any_of(part.trim_start_matches(['<', '>']), &it.token))
    };
    parts().all(fits).then(|| parts().filter(|part| !part.starts_with(['<', '>'])).count())
}

fn is_any_of(choices: &str, token: &Token) -> bool {
    choices.split('|').any(|choice| match (choice, token) {
        ("_", Token::Word(_)) => !is(token, "select"),
        ("0", Token::Number(..))
        | ("0" | "'", Token::SingleQuotedString(_) | Token::EscapedStringLiteral(_))
        | ("(", Token::LParen)
        | (")", Token::RParen)
        | (",", Token::Comma)
        | (".", Token::Period)
        | ("*", Token::Mul) => true,
        _ => is(token, choice),
    })
}

fn ends_a_value(token: &Token) -> bool {
    match token {
        Token::Word(_) => !is_any_of(BEFORE_A_VALUE, token),
        other => matches!(other, Token::Number(..) | Token::RParen),
    }
}

fn is_a_count(token: &Token) -> bool {
    matches!(token, Token::Number(..) | Token::Placeholder(_))
}

fn as_name(token: &Token) -> Token {
    match token.clone() {
        Token::Word(mut word) => {
            word.keyword = Keyword::NoKeyword;
            Token::Word(word)
        }
        other => other,
    }
}
