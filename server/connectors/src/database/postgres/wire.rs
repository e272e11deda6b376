//! The transport to PostgreSQL, below its driver. The driver would buffer a whole error however
//! long, and does not tell the types of a simple query's columns.

use std::{io, sync::Arc};

use bawwab_model::{Fault, TlsMode};
use bytes::Bytes;
use futures::stream;
use parking_lot::Mutex;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader},
    net::TcpStream,
};
use tokio_util::{either::Either, io::StreamReader};

use super::tls;
use crate::database::{login::Dial, page::MOST_BYTES, session::Error, tls::NOT_OFFERED};

const SSL_REQUEST: [u8; 8] = [0, 0, 0, 8, 4, 210, 22, 47];
const LONGEST_ERROR: u32 = 16 * 1024;

/// The name and the type of each column of the latest result.
pub type Columns = Arc<Mutex<Vec<(String, u32)>>>;

pub async fn open(
    dial: &Dial<'_>,
    columns: Columns,
) -> Result<impl AsyncRead + AsyncWrite + Unpin + Send + use<>, Error> {
    let mut tcp = TcpStream::connect(dial.address).await?;
    tcp.set_nodelay(true)?;
    let stream = if dial.system.tls == TlsMode::Off {
        Either::Left(tcp)
    } else {
        tcp.write_all(&SSL_REQUEST).await?;
        if tcp.read_u8().await? != b'S' {
            return Err(Error::fault(Fault::Tls, format!("TLS failed: {NOT_OFFERED}")));
        }
        Either::Right(tls::connect(dial, tcp).await?)
    };
    let (read, write) = tokio::io::split(stream);
    let messages =
        stream::try_unfold((BufReader::new(read), columns), async |(mut from, columns)| {
            let message = next_message(&mut from, &columns).await?;
            io::Result::Ok(Some((message, (from, columns))))
        });
    Ok(tokio::io::join(StreamReader::new(Box::pin(messages)), write))
}

async fn next_message(from: &mut (impl AsyncRead + Unpin), columns: &Columns) -> io::Result<Bytes> {
    let (tag, length) = (from.read_u8().await?, from.read_u32().await?.saturating_sub(4));
    let is_error_or_notice = matches!(tag, b'E' | b'N');
    let kept = if is_error_or_notice { length.min(LONGEST_ERROR) } else { length };
    if kept as usize > 2 * LONGEST_ROW {
        return Err(io::Error::other("it sent a message that is too long"));
    }
    let mut body = vec![0; kept as usize];
    from.read_exact(&mut body).await?;
    if kept < length {
        tokio::io::copy(&mut from.take((length - kept).into()), &mut tokio::io::sink()).await?;
        while body.pop_if(|byte| *byte == 0).is_some() {}
        // One ends the field that was cut, and one the list of fields.
        body.extend([0, 0]);
    } else if tag == b'T' {
        *columns.lock() =
            described(&body).ok_or_else(|| io::Error::other("it described no columns"))?;
    }
    Ok([&[tag][..], &(body.len() as u32 + 4).to_be_bytes(), &body].concat().into())
}

/// After a count, each column is its name and 18 bytes, of which the type is the 7th to the 10th.
fn described(body: &[u8]) -> Option<Vec<(String, u32)>> {
    let (mut rest, mut columns) = (body.get(2..)?, Vec::new());
    while let Some(end) = rest.iter().position(|byte| *byte == 0) {
        let name = String::from_utf8_lossy(rest.split_off(..end)?).into_owned();
        let kind = rest.split_off(..19)?.get(7..)?.first_chunk()?;
        columns.push((name, u32::from_be_bytes(*kind)));
    }
    Some(columns)
}

/// A longer row fits no page: in JSON it loses no more than its quotes, and a third of its hex.
pub const LONGEST_ROW: usize = 4 * MOST_BYTES;

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    fn message(tag: u8, body: &[u8]) -> Vec<u8> {
        [&[tag][..], &(body.len() as u32 + 4).to_be_bytes(), body].concat()
    }

    #[test]
    fn a_fuzzed_message_states_its_own_length_and_an_error_stays_short() {
        let column = [&b"\0\x01total\0"[..], &[0; 6], &23_u32.to_be_bytes(), &[0; 8]].concat();
        let error = [&b"M"[..], &[b'x'; LONGEST_ERROR as usize], b"\0\0"].concat();
        let samples = [message(b'T', &column), message(b'E', &error), message(b'Z', b"I")];
        let columns = Columns::default();
        let read = |mut sent: &[u8]| next_message(&mut sent, &columns).now_or_never().unwrap();
        assert_eq!(read(&samples[0]).unwrap(), samples[0]);
        assert_eq!(*columns.lock(), [("total".to_owned(), 23)]);

        bawwab_fuzz::bytes(&samples, |sent| {
            let Ok(given) = read(sent) else { return };
            assert_eq!(given, message(sent[0], &given[5..]));
            match sent[0] {
                b'E' | b'N' => assert!(given.len() <= LONGEST_ERROR as usize + 7),
                _ => assert!(sent[5..].starts_with(&given[5..])),
            }
        });
    }
}
