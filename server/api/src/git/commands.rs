//! The start of a push: `shallow` lines, then a command for each ref, then a flush. These very
//! bytes go on to the host, so whatever it might read in another way is refused.

use bawwab_model::{Code, Problem, Push, RefUpdate, is_ref_name};
use gix_packetline::{
    PacketLineRef,
    decode::{self, Stream},
};

pub const LARGEST_SECTION: usize = 1024 * 1024;
const LONGEST_REF: usize = 500;

/// The commands of a push, as far as they have been parsed.
#[derive(Debug, Default, PartialEq)]
pub struct Commands {
    pub push: Push,
    /// The client wants its answer in side-band 1.
    pub uses_side_band: bool,
    /// How many bytes have been understood.
    pub read: usize,
}

impl Commands {
    /// Parses more of `start`, which is all of the request so far. Returns whether the commands
    /// have ended.
    pub fn read(&mut self, start: &[u8]) -> Result<bool, Problem> {
        loop {
            let packet = decode::streaming(start.get(self.read..).unwrap_or_default());
            let packet = packet.map_err(|_| malformed("a line has no valid length"))?;
            let Stream::Complete { line, bytes_consumed } = packet else { return Ok(false) };
            self.read += bytes_consumed;
            match line {
                _ if self.read > LARGEST_SECTION => {
                    let why = "The push's commands are over 1 MiB. Push fewer refs at once.";
                    return Err(Code::BodyTooLarge.because(why));
                }
                PacketLineRef::Flush => return Ok(true),
                PacketLineRef::Data(line) => self.take(line)?,
                _ => return Err(malformed("it has a delimiter among its commands")),
            }
        }
    }

    fn take(&mut self, line: &[u8]) -> Result<(), Problem> {
        let line = str::from_utf8(line).map_err(|_| malformed("a line is not UTF-8"))?;
        let mut line = line.strip_suffix('\n').unwrap_or(line);
        if self.push.updates.is_empty() && !self.push.is_signed {
            if line.strip_prefix("shallow ").is_some_and(is_id) {
                return Ok(());
            }
            let capabilities;
            (line, capabilities) = line.split_once('\0').unwrap_or((line, ""));
            self.uses_side_band = capabilities.contains("side-band");
            self.push.has_options = capabilities.contains("push-options");
            self.push.is_signed = line == "push-cert";
        }
        match command(line) {
            Some(update) => self.push.updates.push(update),
            // A certificate is read only for the refs that its refusal must name.
            None if self.push.is_signed => {}
            None => return Err(malformed("a command is not `<old id> <new id> <ref>`")),
        }
        Ok(())
    }
}

fn command(line: &str) -> Option<RefUpdate> {
    let (old, rest) = line.split_once(' ')?;
    let (new, name) = rest.split_once(' ')?;
    let has_ids = is_id(old) && is_id(new) && old.len() == new.len();
    (has_ids && name.len() <= LONGEST_REF && is_ref_name(name)).then(|| RefUpdate {
        name: name.to_owned(),
        old: old.to_owned(),
        new: new.to_owned(),
        forced: false,
    })
}

/// SHA-1 or SHA-256.
fn is_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|digit| digit.is_ascii_hexdigit())
}

pub fn malformed(why: &str) -> Problem {
    Code::InvalidArguments.because(format!("The push is malformed: {why}."))
}
