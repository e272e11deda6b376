//! A document's operations, as tools.

use std::collections::HashSet;

use bawwab_model::{HttpMethod, ToolDefinition};
use serde_json::Value;

use super::{document::Document, operation::Operation};

const MOST_OPERATIONS: usize = 2_000;
const MOST_MIB: usize = 16;

const METHODS: [(&str, HttpMethod); 5] = [
    ("get", HttpMethod::Get),
    ("post", HttpMethod::Post),
    ("put", HttpMethod::Put),
    ("patch", HttpMethod::Patch),
    ("delete", HttpMethod::Delete),
];

impl Document {
    pub fn tools(&self) -> Result<Vec<ToolDefinition>, String> {
        let operations: Vec<Operation<'_>> = self.operations().take(MOST_OPERATIONS + 1).collect();
        match operations.len() {
            0 => return Err("has no operations".to_owned()),
            1..=MOST_OPERATIONS => {}
            _ => return Err(format!("has over {MOST_OPERATIONS} operations")),
        }
        let (mut tools, mut taken) = (Vec::new(), HashSet::new());
        for operation in operations {
            let wanted = operation.name();
            let (mut name, mut number) = (wanted.clone(), 1);
            while !taken.insert(name.clone()) {
                number += 1;
                name = format!("{wanted}_{number}");
            }
            tools.push(operation.tool(self, name));
            if self.expanded.get() > MOST_MIB << 20 {
                return Err(format!("expands to over {MOST_MIB} MiB of tools"));
            }
        }
        Ok(tools)
    }

    fn operations(&self) -> impl Iterator<Item = Operation<'_>> {
        let paths = self.root.get("paths").and_then(Value::as_object).into_iter().flatten();
        paths.filter(|(path, _)| !path.starts_with("x-")).flat_map(move |(path, item)| {
            let item = self.follow(item).unwrap_or(item);
            METHODS.into_iter().filter_map(move |(key, method)| {
                Some(Operation { method, path, item, fields: item.get(key)? })
            })
        })
    }
}
