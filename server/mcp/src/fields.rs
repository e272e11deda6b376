//! Building the objects of MCP's messages.

use serde_json::Value;

/// Builds an object a field at a time. MCP leaves out a field that has no value.
pub trait Fields: Sized {
    fn with(self, key: &str, value: impl Into<Value>) -> Self;

    fn with_some(self, key: &str, value: Option<impl Into<Value>>) -> Self {
        match value {
            Some(value) => self.with(key, value),
            None => self,
        }
    }
}

impl Fields for Value {
    fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        if let Some(object) = self.as_object_mut() {
            object.insert(key.to_owned(), value.into());
        }
        self
    }
}
