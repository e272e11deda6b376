//! Each engine's lists of words, read from `words/`. There, `## name` begins a list and `--` a
//! comment, and the lists of `common.txt` belong to every engine.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use bawwab_model::Driver;

#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum List {
    /// Operators and punctuation.
    Symbols,
    /// Functions that only compute a value.
    Functions,
    /// Pure functions that belong in `FROM`.
    TableFunctions,
    /// The columns that those functions give.
    Columns,
    /// Types for data that the parser does not know by name.
    Types,
    /// Keywords that the parser can mistake for a name, and the engine never does.
    Keywords,
    /// Words that the parser takes for another dialect's keywords, and the engine for names.
    Names,
    /// Words that are refused unless they are quoted.
    Reserved,
    /// Names that are refused however they are written.
    Forbidden,
}

type Lists = HashMap<&'static str, HashSet<&'static str>>;

static POSTGRES: LazyLock<Lists> = LazyLock::new(|| read(include_str!("words/postgres.txt")));
static MYSQL: LazyLock<Lists> = LazyLock::new(|| read(include_str!("words/mysql.txt")));
static MSSQL: LazyLock<Lists> = LazyLock::new(|| read(include_str!("words/mssql.txt")));
static ORACLE: LazyLock<Lists> = LazyLock::new(|| read(include_str!("words/oracle.txt")));

impl List {
    /// Whether the engine's list has the word, in any letter case.
    pub(super) fn has(self, driver: Driver, word: &str) -> bool {
        let lists: &Lists = match driver {
            Driver::Postgres => &POSTGRES,
            Driver::Mysql => &MYSQL,
            Driver::Mssql => &MSSQL,
            Driver::Oracle => &ORACLE,
        };
        let name: &str = self.into();
        lists.get(name).is_some_and(|list| list.contains(word.to_ascii_lowercase().as_str()))
    }
}

fn read(own: &'static str) -> Lists {
    let mut lists = Lists::new();
    let mut name = "";
    for line in include_str!("words/common.txt").lines().chain(own.lines()) {
        if let Some(heading) = line.strip_prefix("## ") {
            name = heading;
        } else if !line.starts_with("--") {
            lists.entry(name).or_default().extend(line.split_whitespace());
        }
    }
    lists
}
