//! Finds which request a line of output answers without keeping the line, so that one that is too
//! large fails only its own call. The id may come before or after the result.

use serde_json::Value;
use tokio::io::{AsyncBufRead, AsyncBufReadExt};

const LONGEST_OUTLINE: usize = 1024;

/// The outermost object of a JSON text, with each object or array in it left empty.
#[derive(Default)]
pub struct Outline {
    text: Vec<u8>,
    depth: usize,
    in_string: bool,
    is_escaped: bool,
}

impl Outline {
    pub fn of(start: &[u8]) -> Self {
        let mut outline = Self::default();
        start.iter().for_each(|byte| outline.take(*byte));
        outline
    }

    /// Takes in the rest of the line.
    pub async fn finish(mut self, from: &mut (impl AsyncBufRead + Unpin)) -> Self {
        while let Ok(chunk @ [_, ..]) = from.fill_buf().await {
            let end = chunk.iter().position(|byte| *byte == b'\n');
            let length = end.map_or(chunk.len(), |end| end + 1);
            chunk.iter().take(length).for_each(|byte| self.take(*byte));
            from.consume(length);
            if end.is_some() {
                break;
            }
        }
        self
    }

    /// The id of the request that the line answers.
    pub fn answered(&self) -> Option<u64> {
        let message: Value = serde_json::from_slice(&self.text).ok()?;
        message.get("id").filter(|_| message.get("method").is_none())?.as_u64()
    }

    fn take(&mut self, byte: u8) {
        let before = self.depth;
        match byte {
            _ if self.is_escaped => self.is_escaped = false,
            b'\\' => self.is_escaped = self.in_string,
            b'"' => self.in_string = !self.in_string,
            b'{' | b'[' if !self.in_string => self.depth += 1,
            b'}' | b']' if !self.in_string => self.depth = before.saturating_sub(1),
            _ => {}
        }
        if before.min(self.depth) <= 1 && self.text.len() < LONGEST_OUTLINE {
            self.text.push(byte);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_outermost_id_of_an_answer_counts() {
        for (line, id) in [
            (r#"{"id":7,"result":{"id":8}}"#, Some(7)),
            (r#"{"result":{"text":"\"}, \"id\": 8 \\","id":[8]},"jsonrpc":"2.0","id":7}"#, Some(7)),
            (r#"{"id":7,"method":"ping"}"#, None),
            (r#"{"result":{"id":8}}"#, None),
        ] {
            assert_eq!(Outline::of(line.as_bytes()).answered(), id, "{line}");
        }
    }

    #[test]
    fn the_outline_of_a_fuzzed_line_has_the_id_that_the_whole_line_has() {
        let sample = serde_json::json!({"result": {"id": 8, "text": ["\"}, \\"]}, "id": 7});
        bawwab_fuzz::documents(&[sample], |message| {
            let line = message.to_string();
            let id = message["id"].as_u64().filter(|_| message.get("method").is_none());
            let found = Outline::of(line.as_bytes()).answered();
            assert!(found == id || found.is_none() && line.len() > LONGEST_OUTLINE);
        });
    }
}
