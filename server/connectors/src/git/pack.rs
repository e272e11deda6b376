//! Reads the commits at the start of a pack, and keeps every byte to be sent on.

use std::{collections::HashMap, io, sync::Arc, time::Duration};

use bawwab_model::Problem;
use bytes::Bytes;
use flate2::{Decompress, FlushDecompress, Status};
use futures::{StreamExt, TryStreamExt, stream};
use sha1::Sha1;
use sha2::{Digest, Sha256};
use tokio::time::timeout;

use crate::{ByteStream, Failure};

/// Clients put commits first. What lies beyond this is streamed unread.
const MOST_READ: usize = 8 << 20;
const MOST_INFLATED: usize = 256 << 20;
/// The most bytes of commits to keep. They are kept since a later one may be a delta of any.
const MOST_KEPT: usize = 32 << 20;
const LARGEST_COMMIT: usize = 1 << 20;

const COMMIT: u8 = 1;
const OFFSET_DELTA: u8 = 6;
const REF_DELTA: u8 = 7;

/// Adds so many bytes to the request's memory permit, or refuses them.
pub type Weigh<'a> = &'a (dyn Fn(usize) -> Result<(), Problem> + Sync);

/// Reads a push's pack one object at a time, and remembers its commits.
pub struct Pack<'a> {
    /// Why the push must be refused, whatever its commits are.
    pub refusal: Option<Failure>,
    body: ByteStream,
    patience: Duration,
    weigh: Weigh<'a>,
    /// All of the request that has been taken from `body`.
    read: Vec<u8>,
    at: usize,
    /// The length of an object's id, in bytes.
    id_length: usize,
    inflated: usize,
    kept: usize,
    by_offset: HashMap<usize, Arc<[u8]>>,
    by_id: HashMap<String, Arc<[u8]>>,
}

impl<'a> Pack<'a> {
    /// The pack begins at byte `start` of `body`.
    pub fn new(
        body: ByteStream,
        start: usize,
        id_length: usize,
        patience: Duration,
        weigh: Weigh<'a>,
    ) -> Self {
        let (by_offset, by_id) = Default::default();
        Self {
            refusal: None,
            body,
            patience,
            weigh,
            read: Vec::new(),
            at: start,
            id_length,
            inflated: 0,
            kept: 0,
            by_offset,
            by_id,
        }
    }

    /// Returns the whole request, including what has been read.
    pub fn into_body(self) -> ByteStream {
        stream::iter([Ok(Bytes::from(self.read))]).chain(self.body).boxed()
    }

    /// Reads the pack's header, and returns the number of its objects.
    pub async fn header(&mut self) -> io::Result<u32> {
        match self.take(12).await?.split_last_chunk() {
            Some((b"PACK\0\0\0\x02", count)) => Ok(u32::from_be_bytes(*count)),
            _ => Err(malformed()),
        }
    }

    /// Returns a commit's parents, or `None` if it has not been read.
    pub fn parents(&self, id: &str) -> Option<Vec<&str>> {
        // As git reads them: the lines right after the tree's, and no later ones.
        let lines = self.by_id.get(id)?.split(|byte| *byte == b'\n').skip(1);
        Some(lines.map_while(|line| str::from_utf8(line.strip_prefix(b"parent ")?).ok()).collect())
    }

    /// Reads one object, and returns whether it is a commit.
    pub async fn next_object(&mut self) -> io::Result<bool> {
        let start = self.at;
        let mut byte = self.byte().await?;
        let kind = byte >> 4 & 7;
        while byte & 0x80 != 0 {
            byte = self.byte().await?;
        }
        let base = match kind {
            OFFSET_DELTA => {
                let distance = self.distance().await?;
                start.checked_sub(distance).and_then(|at| self.by_offset.get(&at)).cloned()
            }
            REF_DELTA => {
                let id = hex::encode(self.take(self.id_length).await?);
                self.by_id.get(&id).cloned()
            }
            _ => None,
        };
        let is_commit = kind == COMMIT || base.is_some();
        let content = self.inflate(is_commit).await?;
        match base {
            Some(base) => self.keep(start, &patched(&base, &content).ok_or_else(malformed)?)?,
            None if is_commit => self.keep(start, &content)?,
            None => {}
        }
        Ok(is_commit)
    }

    fn keep(&mut self, offset: usize, commit: &[u8]) -> io::Result<()> {
        // Its entries in the two maps weigh something too.
        self.kept += commit.len() + 256;
        if self.kept > MOST_KEPT {
            return Err(too_long());
        }
        self.count(commit.len() + 256)?;
        let object = [format!("commit {}\0", commit.len()).as_bytes(), commit].concat();
        let id = if self.id_length == 20 {
            hex::encode(Sha1::digest(object))
        } else {
            hex::encode(Sha256::digest(object))
        };
        let commit = Arc::<[u8]>::from(commit);
        self.by_offset.insert(offset, commit.clone());
        self.by_id.insert(id, commit);
        Ok(())
    }

    async fn inflate(&mut self, is_wanted: bool) -> io::Result<Vec<u8>> {
        let (mut zlib, mut content, mut piece) =
            (Decompress::new(true), Vec::new(), Vec::with_capacity(16 << 10));
        loop {
            let (before, input) = (zlib.total_in(), self.read.get(self.at..).unwrap_or_default());
            piece.clear();
            let status = zlib.decompress_vec(input, &mut piece, FlushDecompress::None)?;
            let taken = (zlib.total_in() - before) as usize;
            self.at += taken;
            self.inflated += piece.len();
            if is_wanted {
                content.extend(&piece);
            }
            if self.inflated > MOST_INFLATED || content.len() > LARGEST_COMMIT {
                return Err(too_long());
            } else if status == Status::StreamEnd {
                return Ok(content);
            } else if taken == 0 && piece.is_empty() {
                self.read_more().await?;
            }
            tokio::task::consume_budget().await;
        }
    }

    /// How far back a delta's base begins.
    async fn distance(&mut self) -> io::Result<usize> {
        let mut byte = self.byte().await?;
        let mut distance = usize::from(byte & 0x7f);
        while byte & 0x80 != 0 && distance < MOST_READ {
            byte = self.byte().await?;
            distance = (distance + 1) << 7 | usize::from(byte & 0x7f);
        }
        Ok(distance)
    }

    async fn byte(&mut self) -> io::Result<u8> {
        self.take(1).await?.first().copied().ok_or_else(malformed)
    }

    async fn take(&mut self, length: usize) -> io::Result<&[u8]> {
        while self.read.len() < self.at + length {
            self.read_more().await?;
        }
        self.at += length;
        self.read.get(self.at - length..self.at).ok_or_else(malformed)
    }

    async fn read_more(&mut self) -> io::Result<()> {
        if self.read.len() > MOST_READ {
            return Err(too_long());
        }
        let Ok(chunk) = timeout(self.patience, self.body.try_next()).await else {
            let why = format!("nothing of the push came for {} s", self.patience.as_secs());
            (self.refusal, self.body) = (Some(Failure::declined(why)), stream::empty().boxed());
            return Err(io::ErrorKind::TimedOut.into());
        };
        let chunk = chunk?.ok_or_else(malformed)?;
        self.read.extend(&chunk);
        self.count(chunk.len())
    }

    fn count(&mut self, bytes: usize) -> io::Result<()> {
        (self.weigh)(bytes).map_err(|busy| {
            self.refusal = Some(Failure::withheld(busy));
            too_long()
        })
    }
}

/// Applies a delta: two sizes, then instructions that each copy from the base or insert.
fn patched(base: &[u8], mut delta: &[u8]) -> Option<Vec<u8>> {
    for _size in 0..2 {
        while delta.split_off_first()? & 0x80 != 0 {}
    }
    let mut result = Vec::new();
    while let Some(&instruction) = delta.split_off_first() {
        if instruction & 0x80 == 0 {
            result.extend(delta.split_off(..usize::from(instruction))?);
        } else {
            // Each of the other bits says whether a byte of the offset or the length follows.
            let mut bytes = [0; 8];
            for (bit, byte) in bytes.iter_mut().enumerate().take(7) {
                if instruction >> bit & 1 == 1 {
                    *byte = *delta.split_off_first()?;
                }
            }
            let both = u64::from_le_bytes(bytes);
            let (offset, length) = (both as u32 as usize, (both >> 32) as usize);
            result.extend(base.get(offset..)?.get(..if length == 0 { 1 << 16 } else { length })?);
        }
        if result.len() > LARGEST_COMMIT {
            return None;
        }
    }
    Some(result)
}

fn malformed() -> io::Error {
    io::Error::other("the pack is malformed")
}

fn too_long() -> io::Error {
    io::Error::other("no more of the pack is read")
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::{Compression, write::ZlibEncoder};

    use super::*;

    /// Stored without compression, so that damage reaches the content too.
    fn object(head: &[u8], content: &[u8]) -> Vec<u8> {
        let mut zlib = ZlibEncoder::new(head.to_vec(), Compression::none());
        zlib.write_all(content).unwrap();
        zlib.finish().unwrap()
    }

    /// Returns the parents of each commit, and the bytes that would be sent on.
    async fn read(sent: &[u8], chunk: usize) -> (Vec<Vec<String>>, Vec<u8>) {
        let chunks = Vec::from_iter(sent.chunks(chunk).map(|it| Ok(Bytes::copy_from_slice(it))));
        let mut pack = Pack::new(stream::iter(chunks).boxed(), 0, 20, Duration::MAX, &|_| Ok(()));
        let mut left = pack.header().await.unwrap_or(0);
        while left > 0 && pack.next_object().await.is_ok() {
            left -= 1;
        }
        let parents_of = |id: &String| pack.parents(id).unwrap().into_iter().map(String::from);
        let mut parents = Vec::from_iter(pack.by_id.keys().map(|id| parents_of(id).collect()));
        parents.sort();
        (parents, pack.into_body().try_collect::<Vec<Bytes>>().await.unwrap().concat())
    }

    #[test]
    fn a_fuzzed_pack_is_sent_on_unchanged_and_reads_the_same_in_any_chunks() {
        let base = b"tree 1\nparent 2\n";
        let commit = object(b"\x90\x01", base);
        let by_offset = object(&[0x6b, commit.len() as u8], b"\x10\x10\x90\x0e\x023\n");
        let id = Sha1::digest([b"commit 16\0", &base[..]].concat());
        let by_id = object(&[&[0x7b], &id[..]].concat(), b"\x10\x10\x90\x0e\x024\n");
        let blob = object(b"\x33", b"abc");
        let sample =
            [&b"PACK\0\0\0\x02\0\0\0\x04"[..], &commit, &by_offset, &by_id, &blob].concat();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        assert_eq!(runtime.block_on(read(&sample, 7)).0, [["2"], ["3"], ["4"]]);

        bawwab_fuzz::bytes(&[sample], |sent| {
            let whole = runtime.block_on(read(sent, usize::MAX));
            assert_eq!(whole.1, sent);
            assert_eq!(runtime.block_on(read(sent, 3)), whole);
        });
    }

    #[test]
    fn a_fuzzed_delta_makes_only_bytes_of_its_own_or_of_its_base() {
        let base = b"tree 1\nparent 2\n";
        let sample = b"\x10\x0b\x91\x07\x07\x04new\n";
        assert_eq!(patched(base, sample).unwrap(), b"parent new\n");
        bawwab_fuzz::bytes(&[sample], |delta| {
            let made = patched(base, delta).unwrap_or_default();
            assert!(made.len() <= delta.len() * base.len());
            assert!(made.iter().all(|byte| base.contains(byte) || delta.contains(byte)));
        });
    }
}
