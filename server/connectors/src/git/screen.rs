//! Hides the credential wherever a git host's answer has text, such as what a hook prints.

use std::io;

use bawwab_model::GitAction;
use bawwab_policy::Mask;
use bytes::Bytes;
use gix_packetline::{
    Channel, PacketLineRef,
    blocking_io::encode::{band_to_write, write_packet_line},
    decode::{self, Stream},
};

/// The most that is buffered while a line of a message has not ended.
const LONGEST_MESSAGE: usize = 32 * 1024;

/// Masks the credential in a git host's answer, one packet at a time.
pub struct AnswerMask {
    mask: Mask,
    /// Side-band 1 carries a pack, and not a push's report.
    carries_pack: bool,
    /// The start of a packet.
    partial: Vec<u8>,
    /// Side-band 2, which git cuts into packets at any byte, so also within a credential.
    message: Vec<u8>,
}

impl AnswerMask {
    pub fn new(mask: Mask, action: &GitAction) -> Self {
        let carries_pack = *action == GitAction::Fetch;
        Self { mask, carries_pack, partial: Vec::new(), message: Vec::new() }
    }

    /// Takes in `chunk`, and returns what can now be passed on.
    pub fn pass(&mut self, chunk: &[u8]) -> io::Result<Bytes> {
        let arrived = [self.partial.as_slice(), chunk].concat();
        let (mut rest, mut out) = (arrived.as_slice(), Vec::with_capacity(arrived.len()));
        let broken = || io::Error::other("the git remote's answer is not made of packets");
        while let Stream::Complete { line, bytes_consumed } =
            decode::streaming(rest).map_err(|_| broken())?
        {
            self.packet(line, &mut out)?;
            rest = rest.get(bytes_consumed..).unwrap_or_default();
        }
        self.partial = rest.to_vec();
        Ok(out.into())
    }

    fn packet(&mut self, line: PacketLineRef<'_>, out: &mut Vec<u8>) -> io::Result<()> {
        match line {
            PacketLineRef::Data([1, ..]) if self.carries_pack => write_packet_line(&line, out)?,
            PacketLineRef::Data([2, text @ ..]) => {
                self.message.extend_from_slice(text);
                let line_end = self.message.iter().rposition(|byte| b"\r\n".contains(byte));
                let overflow = self.message.len().saturating_sub(LONGEST_MESSAGE);
                return self.release(line_end.map_or(0, |end| end + 1).max(overflow), out);
            }
            PacketLineRef::Data(text) => {
                let mut text = text.to_vec();
                self.mask.bytes(&mut text);
                write_packet_line(&PacketLineRef::Data(&text), out)?
            }
            _ => {
                self.release(self.message.len(), out)?;
                write_packet_line(&line, out)?
            }
        };
        Ok(())
    }

    fn release(&mut self, length: usize, out: &mut Vec<u8>) -> io::Result<()> {
        self.mask.bytes(&mut self.message);
        for part in self.message.drain(..length).as_slice().chunks(LONGEST_MESSAGE) {
            band_to_write(Channel::Progress, part, &mut *out)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_credential_is_hidden_however_packets_and_chunks_cut_it() {
        let answer = b"000eERR s3cret000a\x02is s30009\x01PACK000a\x02cret\n0008\x02end0000";
        let screened = b"000eERR ******0009\x01PACK000f\x02is ******\n0008\x02end0000";
        for size in 1..=answer.len() {
            let mut mask = Mask::default();
            mask.add("s3cret");
            let mut screen = AnswerMask::new(mask, &GitAction::Fetch);
            let passed = answer.chunks(size).flat_map(|chunk| screen.pass(chunk).unwrap());
            assert_eq!(passed.collect::<Vec<u8>>(), screened);
        }
    }

    #[test]
    fn a_fuzzed_answer_is_screened_the_same_however_it_is_cut() {
        let screened = |answer: &[u8], size: usize| {
            let mut mask = Mask::default();
            mask.add("s3cret");
            let mut screen = AnswerMask::new(mask, &GitAction::Fetch);
            let passed = answer.chunks(size).map(|chunk| screen.pass(chunk).ok().map(Vec::from));
            passed.collect::<Option<Vec<Vec<u8>>>>().map(|chunks| chunks.concat())
        };
        let sample = "000eERR s3cret0001000a\x02is s30009\x01PACK000a\x02cret\n0000";
        bawwab_fuzz::bytes(&[sample], |answer| {
            assert_eq!(screened(answer, 3), screened(answer, usize::MAX));
        });
    }
}
