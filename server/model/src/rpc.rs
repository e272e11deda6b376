//! JSON-RPC 2.0 messages, for both sides of MCP. Parameters and results stay plain JSON, in which a
//! number keeps its digits and no field is lost.

use serde::{Deserialize, Serialize, Serializer, ser::SerializeMap};
use serde_json::{Value, json};

use crate::{JsonObject, Problem};

/// One message, from either side.
#[derive(Debug)]
pub enum Message {
    Request(Request),
    Notification(Notification),
    Response { id: Value, outcome: Outcome },
}

/// A message that expects a response.
#[derive(Debug)]
pub struct Request {
    pub id: Value,
    pub method: String,
    pub params: JsonObject,
}

/// A message that gets no response.
#[derive(Debug)]
pub struct Notification {
    pub method: String,
    pub params: JsonObject,
}

/// The result or the error with which a request is answered.
pub type Outcome = Result<Value, RpcError>;

/// The error of a response.
#[derive(Debug, Serialize, Deserialize)]
pub struct RpcError {
    pub code: i64,
    #[serde(default)]
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Value>,
}

/// The error codes that Bawwab sends or acts on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorCode {
    Parse = -32700,
    InvalidRequest = -32600,
    MethodNotFound = -32601,
    InvalidParams = -32602,
    Internal = -32603,
    ResourceNotFound = -32002,
    HeaderMismatch = -32020,
    MissingCapability = -32021,
    UnsupportedRevision = -32022,
    UrlElicitationRequired = -32042,
}

impl Message {
    /// Makes a request. `params` must be an object.
    pub fn request(id: impl Into<Value>, method: &str, params: Value) -> Self {
        Self::Request(Request { id: id.into(), method: method.to_owned(), params: fields(params) })
    }

    /// Makes a notification. `params` must be an object.
    pub fn notification(method: &str, params: Value) -> Self {
        Self::Notification(Notification { method: method.to_owned(), params: fields(params) })
    }

    /// Reads a message, and refuses one that breaks JSON-RPC's or MCP's rules.
    pub fn read_strictly(sent: Value) -> Result<Self, RpcError> {
        let is_id = |id: &Value| id.is_string() || id.is_number();
        if sent.is_object() && sent.get("jsonrpc").and_then(Value::as_str) != Some("2.0") {
            Err(invalid("`jsonrpc` must be \"2.0\"."))
        } else if sent.get("params").is_some_and(|it| !it.is_object() && !it.is_null()) {
            Err(invalid("`params` must be an object."))
        } else if sent.get("id").is_some_and(|id| !is_id(id)) {
            Err(invalid("`id` must be a string or a number."))
        } else {
            Self::read(sent)
        }
    }

    /// Reads a message as real servers write them. A response that has neither a result nor an
    /// error, or has both, is given the result `null`.
    pub fn read(sent: Value) -> Result<Self, RpcError> {
        let Value::Object(mut message) = sent else {
            return Err(invalid("A message is an object."));
        };
        let mut take = |key: &str| message.remove(key).unwrap_or_default();
        let (id, params) = (take("id"), fields(take("params")));
        Ok(match take("method") {
            Value::String(method) if id.is_null() => {
                Self::Notification(Notification { method, params })
            }
            Value::String(method) => Self::Request(Request { id, method, params }),
            Value::Null => {
                let outcome = match (take("result"), serde_json::from_value(take("error"))) {
                    (result, Ok(None)) => Ok(result),
                    (Value::Null, Ok(Some(error))) => Err(error),
                    _ => Ok(Value::Null),
                };
                Self::Response { id, outcome }
            }
            _ => return Err(invalid("`method` must be a string.")),
        })
    }
}

impl Serialize for Message {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut members = serializer.serialize_map(None)?;
        members.serialize_entry("jsonrpc", "2.0")?;
        if let Self::Request(Request { id, .. }) | Self::Response { id, .. } = self {
            members.serialize_entry("id", id)?;
        }
        match self {
            Self::Request(Request { method, params, .. })
            | Self::Notification(Notification { method, params }) => {
                members.serialize_entry("method", method)?;
                members.serialize_entry("params", params)?;
            }
            Self::Response { outcome: Ok(result), .. } => {
                members.serialize_entry("result", result)?
            }
            Self::Response { outcome: Err(error), .. } => {
                members.serialize_entry("error", error)?
            }
        }
        members.end()
    }
}

impl Request {
    /// Returns one key of the request's `_meta`.
    pub fn meta(&self, key: &str) -> Option<&Value> {
        self.params.get("_meta")?.get(key)
    }

    /// Returns a parameter that must be a string.
    pub fn text(&self, param: &str) -> Result<&str, RpcError> {
        let missing = || ErrorCode::InvalidParams.because(format!("`{param}` must be a string."));
        self.params.get(param).and_then(Value::as_str).ok_or_else(missing)
    }

    /// Makes the error for a method that is not served.
    pub fn unknown_method(&self) -> RpcError {
        ErrorCode::MethodNotFound.because(format!("Method not found: `{:.100}`.", self.method))
    }
}

impl ErrorCode {
    /// Makes an error with this code.
    pub fn because(self, message: impl Into<String>) -> RpcError {
        RpcError { code: self as i64, message: message.into(), data: None }
    }
}

impl RpcError {
    /// Whether the error has this code.
    pub fn is(&self, code: ErrorCode) -> bool {
        self.code == code as i64
    }

    /// Adds data for programs to read.
    pub fn with_data(self, data: Value) -> Self {
        Self { data: Some(data), ..self }
    }
}

impl From<Problem> for RpcError {
    fn from(problem: Problem) -> Self {
        let is_the_agents = problem.code.status().is_client_error();
        let code = if is_the_agents { ErrorCode::InvalidParams } else { ErrorCode::Internal };
        let held = problem.approval_id.map(|id| ("approval_id", json!(id)));
        let data = [("code", json!(problem.code))].into_iter().chain(held);
        code.because(problem.to_string()).with_data(data.collect())
    }
}

fn fields(params: Value) -> JsonObject {
    if let Value::Object(fields) = params { fields } else { JsonObject::new() }
}

fn invalid(why: &str) -> RpcError {
    ErrorCode::InvalidRequest.because(why)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_message_is_written_as_it_was_read() {
        for text in [
            r#"{"jsonrpc":"2.0","id":9007199254740993,"method":"ping","params":{"b":1.50,"a":2}}"#,
            r#"{"jsonrpc":"2.0","method":"notifications/initialized","params":{}}"#,
            r#"{"jsonrpc":"2.0","id":"a","result":{"unknown":true}}"#,
            r#"{"jsonrpc":"2.0","id":1,"error":{"code":7,"message":"No.","data":[1]}}"#,
        ] {
            let read = Message::read_strictly(text.parse().unwrap()).unwrap();
            assert_eq!(json!(read).to_string(), text);
        }
    }

    #[test]
    fn a_server_is_forgiven_what_a_client_is_refused() {
        for sloppy in [
            json!({"method": "notifications/progress"}),
            json!({"jsonrpc": "2.0", "method": "notifications/progress", "params": []}),
            json!({"jsonrpc": "2.0", "method": "notifications/progress", "id": null}),
        ] {
            assert!(matches!(Message::read(sloppy.clone()), Ok(Message::Notification(_))));
            assert!(Message::read_strictly(sloppy).unwrap_err().is(ErrorCode::InvalidRequest));
        }
    }

    #[test]
    fn a_response_that_says_two_things_says_neither() {
        let both = json!({"id": 1, "result": {}, "error": {"code": 7}});
        let read = Message::read(both);
        assert!(matches!(read, Ok(Message::Response { outcome: Ok(Value::Null), .. })));
    }
}
