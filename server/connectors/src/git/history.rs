//! Whether a push rewrites history. git does not say, so it is worked out from the commits that are
//! pushed and, where those do not tell, by asking the host.

use std::collections::{BTreeSet, HashSet};

use bawwab_model::{GitAction, GitCall, RefUpdate};
use futures::{StreamExt, stream};
use gix_packetline::{
    PacketLineRef,
    decode::{self, Stream},
};
use reqwest::header::{self, HeaderMap};

use super::{
    IdleTimeout, check, login,
    pack::{Pack, Weigh},
};
use crate::{ByteStream, Connectors, Failure, GitRequest, Target};

/// The host is asked about at most this many of the commits that a push builds on.
const MOST_ASKED: usize = 256;
const LONGEST_PREAMBLE: usize = 64 * 1024;

impl Connectors {
    /// Marks each update of the push that is not shown to be a fast-forward. Its pack begins at
    /// byte `pack_start` of `body`, all of which is given back.
    pub async fn find_forced(
        &self,
        target: &Target,
        call: &mut GitCall,
        body: ByteStream,
        pack_start: usize,
        weigh: Weigh<'_>,
    ) -> (ByteStream, Result<(), Failure>) {
        let fetch = GitCall { action: GitAction::Fetch, ..call.clone() };
        let GitAction::Push(push) = &mut call.action else { return (body, Ok(())) };
        let mut doubtful: Vec<&mut RefUpdate> =
            push.updates.iter_mut().filter(|it| it.moves_a_ref()).collect();
        let Some(first) = doubtful.first() else { return (body, Ok(())) };

        let mut pack = Pack::new(body, pack_start, first.old.len() / 2, target.timeout, weigh);
        let mut has_news = false;
        // An object that cannot be read ends the search, and the host judges the pack.
        for _ in 0..pack.header().await.unwrap_or(0) {
            let Ok(is_commit) = pack.next_object().await else { break };
            if has_news && !is_commit && doubtful.iter().all(|it| foundations(&pack, it).is_none())
            {
                break;
            }
            has_news = is_commit;
        }
        if let Some(refusal) = pack.refusal.take() {
            return (pack.into_body(), Err(refusal));
        }
        let mut found = Ok(());
        for update in &mut doubtful {
            let Some(foundations) = foundations(&pack, update) else { continue };
            match self.is_ancestor(target, &fetch, &update.old, &foundations).await {
                Ok(is_ancestor) => update.forced = !is_ancestor,
                Err(failure) => {
                    found = Err(Failure { may_have_run: false, ..failure });
                    break;
                }
            }
        }
        (pack.into_body(), found)
    }

    /// Whether `old` is an ancestor of `descendants`. It fetches `old` as someone who has them, and
    /// the pack is empty if so.
    async fn is_ancestor(
        &self,
        target: &Target,
        fetch: &GitCall,
        old: &str,
        descendants: &BTreeSet<String>,
    ) -> Result<bool, Failure> {
        let git = target.system.git().ok_or_else(|| Failure::declined("it is not a git remote"))?;
        let packet = |line: String| format!("{:04x}{line}\n", line.len() + 5);
        let format = if old.len() == 64 { " object-format=sha256" } else { "" };
        let haves: String =
            descendants.iter().take(MOST_ASKED).map(|id| packet(format!("have {id}"))).collect();
        let asked = packet(format!("want {old} no-progress{format}"))
            + "0000"
            + &haves
            + &packet("done".to_owned());

        let (login, mask) = login(&self.vault.fetch_for_git(target).await?, git)?;
        let idle = IdleTimeout { beat: Default::default(), patience: target.timeout };
        let headers = HeaderMap::from_iter([(header::CONTENT_LENGTH, asked.len().into())]);
        let request = GitRequest { headers, body: Some(stream::iter([Ok(asked.into())]).boxed()) };
        let request = self.request(git, fetch, request, &idle).await?.headers(login);
        let sent = idle.watch(request.send()).await.and_then(|it| check(it, fetch));
        let mut response = sent.map_err(|failure| failure.masked(&mask))?;
        let mut answer = Vec::new();
        while answer.len() < LONGEST_PREAMBLE
            && let Some(chunk) = idle.watch(response.chunk()).await?
        {
            answer.extend(chunk);
            if let Some(objects) = objects_in(&answer) {
                return Ok(objects == 0);
            }
        }
        // The host does not have `old` on any branch, so the push is out of date at best.
        Ok(false)
    }
}

/// The commits outside the pack that an update builds on. `None` if it builds on `old` itself.
fn foundations(pack: &Pack<'_>, update: &RefUpdate) -> Option<BTreeSet<String>> {
    let (mut pending, mut seen, mut outside) =
        (vec![update.new.as_str()], HashSet::new(), BTreeSet::new());
    while let Some(id) = pending.pop() {
        if id == update.old {
            return None;
        }
        let is_id = id.len() == update.old.len() && id.bytes().all(|it| it.is_ascii_hexdigit());
        match pack.parents(id) {
            _ if !is_id || !seen.insert(id) => {}
            Some(parents) => pending.extend(parents),
            None => drop(outside.insert(id.to_owned())),
        }
    }
    Some(outside)
}

/// The count in the header of the pack that follows the host's acknowledgements.
fn objects_in(mut answer: &[u8]) -> Option<u32> {
    while !answer.starts_with(b"PACK") {
        let Ok(Stream::Complete { line: PacketLineRef::Data(_), bytes_consumed }) =
            decode::streaming(answer)
        else {
            return None;
        };
        answer = answer.get(bytes_consumed..)?;
    }
    Some(u32::from_be_bytes(*answer.get(8..)?.first_chunk()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fuzzed_answer_has_a_count_only_from_the_header_of_a_pack() {
        let sample = b"0008NAK\nPACK\0\0\0\x02\0\0\x01\x03";
        assert_eq!(objects_in(sample), Some(259));
        bawwab_fuzz::bytes(&[sample], |answer| {
            let Some(count) = objects_in(answer) else { return };
            let is_header =
                |it: &[u8]| it.starts_with(b"PACK") && it.ends_with(&count.to_be_bytes());
            assert!(answer.windows(12).any(is_header));
        });
    }
}
