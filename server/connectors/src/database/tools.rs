//! The four tools, as a model sees and calls them.

use bawwab_model::{
    Driver, JsonObject, QUERY_EXECUTE, QUERY_SELECT, SCHEMA_LIST, TABLE_DESCRIBE, ToolDefinition,
};
use serde_json::{Value, json};

use super::session::Error;

/// A call to one of the four tools, with its arguments read.
pub enum Request<'a> {
    List,
    Describe { table: &'a str },
    Select { sql: &'a str, params: &'a [Value] },
    Execute { sql: &'a str, params: &'a [Value] },
}

impl<'a> Request<'a> {
    pub fn read(tool: &str, arguments: &'a JsonObject) -> Result<Self, Error> {
        let text = |name: &str| {
            let text = arguments.get(name).and_then(Value::as_str);
            text.ok_or_else(|| Error::Refused(format!("`{name}` must be a string")))
        };
        let params: &[Value] = match arguments.get("params") {
            None | Some(Value::Null) => &[],
            Some(Value::Array(params)) => params,
            Some(_) => return Err(Error::refused("`params` must be an array")),
        };
        match tool {
            SCHEMA_LIST => Ok(Self::List),
            TABLE_DESCRIBE => Ok(Self::Describe { table: text("table")? }),
            QUERY_SELECT => Ok(Self::Select { sql: text("sql")?, params }),
            QUERY_EXECUTE => Ok(Self::Execute { sql: text("sql")?, params }),
            _ => Err(Error::Refused(format!("a database has no tool `{tool}`"))),
        }
    }
}

/// Returns the four tools. They name no limit or table, so that changing a setting is not drift.
pub fn definitions(driver: Driver) -> Vec<ToolDefinition> {
    let (dialect, placeholders) = match driver {
        Driver::Postgres => ("PostgreSQL", "$1, $2"),
        Driver::Mysql => ("MySQL or MariaDB", "?, ?"),
        Driver::Mssql => ("SQL Server (T-SQL)", "@P1, @P2"),
        Driver::Oracle => ("Oracle", ":1, :2"),
    };
    let table = json!({"table": {"type": "string", "description": "As `schema.table`."}});
    let statement = json!({
        "sql": {"type": "string", "description": format!("One {dialect} statement.")},
        "params": {
            "type": "array",
            "items": {},
            "description": format!(
                "The values of the placeholders ({placeholders}), in order. Give dates, UUIDs and \
                 exact decimals as strings."
            ),
        },
    });
    let list = format!("Lists the schemas and tables that you may use in this {dialect} database.");
    let describe = "Gives a table's columns, with their types, and its keys.".to_owned();
    let select = format!(
        "Runs one read-only {dialect} query on the tables that {SCHEMA_LIST} gives. Put values in \
         `params`, with the placeholders {placeholders}. Each row is an array in the order of \
         `columns`. Decimals and very large integers are strings, and bytes are base64. If \
         `truncated` is true, rows were left out: filter, aggregate or page."
    );
    let execute = format!(
        "Runs one {dialect} INSERT, UPDATE, DELETE or MERGE once a person has approved it, and \
         gives the number of rows affected. Put values in `params`, with the placeholders \
         {placeholders}."
    );
    vec![
        definition(SCHEMA_LIST, "List tables", list, &json!({}), &[]),
        definition(TABLE_DESCRIBE, "Describe a table", describe, &table, &["table"]),
        definition(QUERY_SELECT, "Run a query", select, &statement, &["sql"]),
        definition(QUERY_EXECUTE, "Change rows", execute, &statement, &["sql"]),
    ]
}

fn definition(
    name: &str,
    title: &str,
    description: String,
    properties: &Value,
    required: &[&str],
) -> ToolDefinition {
    let input = json!({
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": false,
    });
    // A destructive hint would suggest blocking the tool, when it is meant to wait for a person.
    let hints = json!({"readOnlyHint": name != QUERY_EXECUTE, "openWorldHint": false});
    ToolDefinition {
        name: name.to_owned(),
        title: Some(title.to_owned()),
        description: Some(description),
        input_schema: input.as_object().cloned().unwrap_or_default(),
        primitive: None,
        output_schema: None,
        annotations: hints.as_object().cloned(),
    }
}
