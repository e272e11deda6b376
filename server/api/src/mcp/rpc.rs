//! JSON-RPC 2.0 messages. They stay `Value`s, in which a number keeps its digits.

use bawwab_model::{JsonObject, Problem};
use futures::stream::BoxStream;
use serde_json::{Value, json};

/// A message from an agent's client.
pub enum Incoming {
    Request(Request),
    Notice(Notice),
}

/// A message that expects a response.
pub struct Request {
    pub id: Value,
    pub method: String,
    pub params: JsonObject,
}

/// A notification, which gets no response.
pub struct Notice {
    pub method: String,
    pub params: JsonObject,
}

impl TryFrom<Value> for Incoming {
    type Error = RpcError;

    fn try_from(sent: Value) -> Result<Self, RpcError> {
        let invalid = |why: &str| Err(Fault::InvalidRequest.because(why));
        let Value::Object(mut message) = sent else { return invalid("A message is an object.") };
        if message.get("jsonrpc").and_then(Value::as_str) != Some("2.0") {
            return invalid("`jsonrpc` must be \"2.0\".");
        }
        // Bawwab asks a client nothing, so it takes no responses.
        let Some(Value::String(method)) = message.remove("method") else {
            return invalid("`method` must be a string.");
        };
        let params = match message.remove("params") {
            Some(Value::Object(params)) => params,
            None | Some(Value::Null) => JsonObject::new(),
            Some(_) => return invalid("`params` must be an object."),
        };
        match message.remove("id") {
            Some(id @ (Value::String(_) | Value::Number(_))) => {
                Ok(Self::Request(Request { id, method, params }))
            }
            Some(_) => invalid("`id` must be a string or a number."),
            None => Ok(Self::Notice(Notice { method, params })),
        }
    }
}

impl Request {
    pub fn meta(&self, key: &str) -> Option<&Value> {
        self.params.get("_meta")?.get(key)
    }

    pub fn text(&self, param: &str) -> Result<&str, RpcError> {
        let missing = || Fault::InvalidParams.because(format!("`{param}` must be a string."));
        self.params.get(param).and_then(Value::as_str).ok_or_else(missing)
    }

    pub fn unknown_method(&self) -> RpcError {
        Fault::MethodNotFound.because(format!("Method not found: `{:.100}`.", self.method))
    }
}

/// The result or the error with which a request is answered.
pub type Outcome = Result<Value, RpcError>;

/// What is said in answer to one request: any notices, and then its response.
pub type Messages = BoxStream<'static, Outgoing>;

/// A message to an agent's client.
pub enum Outgoing {
    Notice { method: &'static str, params: Value },
    Response { id: Value, outcome: Outcome },
}

impl From<Outgoing> for Value {
    fn from(message: Outgoing) -> Self {
        let envelope = json!({"jsonrpc": "2.0"});
        match message {
            Outgoing::Notice { method, params } => {
                envelope.with("method", method).with("params", params)
            }
            Outgoing::Response { id, outcome: Ok(result) } => {
                envelope.with("id", id).with("result", result)
            }
            Outgoing::Response { id, outcome: Err(error) } => {
                envelope.with("id", id).with("error", error)
            }
        }
    }
}

/// The JSON-RPC error codes that Bawwab sends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    Parse = -32700,
    InvalidRequest = -32600,
    MethodNotFound = -32601,
    InvalidParams = -32602,
    Internal = -32603,
    HeaderMismatch = -32020,
    MissingCapability = -32021,
    UnsupportedRevision = -32022,
}

impl Fault {
    pub fn because(self, message: impl Into<String>) -> RpcError {
        RpcError { fault: self, message: message.into(), data: None }
    }
}

/// The error of a JSON-RPC response.
#[derive(Debug)]
pub struct RpcError {
    pub fault: Fault,
    message: String,
    data: Option<Value>,
}

impl From<RpcError> for Value {
    fn from(RpcError { fault, message, data }: RpcError) -> Self {
        json!({"code": fault as i32, "message": message}).with_some("data", data)
    }
}

impl RpcError {
    pub fn with_data(self, data: Value) -> Self {
        Self { data: Some(data), ..self }
    }
}

impl From<Problem> for RpcError {
    fn from(problem: Problem) -> Self {
        let is_the_agents = problem.code.status().is_client_error();
        let fault = if is_the_agents { Fault::InvalidParams } else { Fault::Internal };
        fault.because(problem.to_string()).with_data(json!({"code": problem.code}))
    }
}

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
