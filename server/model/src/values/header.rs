//! The names of headers that an admin cannot choose.

/// Those of authentication, HTTP and MCP itself. A final hyphen stands for a family.
const RESERVED: [&str; 14] = [
    "accept",
    "accept-encoding",
    "authorization",
    "connection",
    "content-",
    "host",
    "keep-alive",
    "last-event-id",
    "mcp-",
    "proxy-",
    "te",
    "transfer-encoding",
    "upgrade",
    "x-api-key",
];

/// Whether Bawwab sets a header itself. `name` is in lower case.
pub fn is_reserved_header(name: &str) -> bool {
    RESERVED.iter().any(|ours| name == *ours || ours.ends_with('-') && name.starts_with(ours))
}
