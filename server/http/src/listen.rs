//! The inbound connections: how many there may be, and how long one may say nothing.
//!
//! `axum::serve` is not used, since it limits neither.

use std::{pin::Pin, sync::Arc, time::Duration};

use axum::{Router, serve::Listener};
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::{
    io::{self, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    sync::Semaphore,
    task::JoinHandle,
    time::timeout,
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

/// Half are for inbound connections, and the rest for what their calls open.
const OPEN_FILES: u64 = 20_000;
const LARGEST_HEAD: usize = 64 * 1024;
/// Longer than the minute for which a proxy usually keeps an idle connection.
const PATIENCE: Duration = Duration::from_secs(75);
const PATIENCE_IN_A_CROWD: Duration = Duration::from_secs(5);
const LINGERING: Duration = Duration::from_secs(2);

/// Starts serving `app`. The task ends once `closing` is cancelled and each open request has been
/// answered.
pub fn start(listener: TcpListener, app: Router, closing: CancellationToken) -> JoinHandle<()> {
    tokio::spawn(serve(listener, app, closing))
}

async fn serve(mut listener: TcpListener, app: Router, closing: CancellationToken) {
    let most = most_connections();
    let (permits, open) = (Arc::new(Semaphore::new(most)), TaskTracker::new());
    // Makes the routes once, and not for each request.
    let app: Router = app.with_state(());
    let accepting = async {
        while let Ok(place) = permits.clone().acquire_owned().await {
            let (stream, _) = Listener::accept(&mut listener).await;
            let is_crowded = permits.available_permits() < most / 10;
            let served = converse(stream, app.clone(), is_crowded, closing.child_token());
            open.spawn(async move {
                served.await;
                drop(place);
            });
        }
    };
    closing.run_until_cancelled(accepting).await;
    drop(listener);
    open.close();
    open.wait().await;
}

/// Serves one connection. When few permits are left it gets one request, so that the last ones come
/// free for a probe or a person.
async fn converse(stream: TcpStream, app: Router, is_crowded: bool, closing: CancellationToken) {
    let _ = stream.set_nodelay(true);
    // Ends a connection whose peer has gone, or has stopped reading.
    #[cfg(target_os = "linux")]
    let _ = socket2::SockRef::from(&stream).set_tcp_user_timeout(Some(PATIENCE));
    let mut connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(if is_crowded { PATIENCE_IN_A_CROWD } else { PATIENCE })
        .keep_alive(!is_crowded)
        .max_header_size(LARGEST_HEAD)
        .max_buf_size(LARGEST_HEAD)
        .serve_connection(TokioIo::new(stream), TowerToHyperService::new(app));
    if closing.run_until_cancelled(&mut connection).await.is_none() {
        Pin::new(&mut connection).graceful_shutdown();
        let _ = connection.await;
    } else {
        let stream = connection.into_parts().io.into_inner();
        let _ = timeout(LINGERING, linger(stream)).await;
    }
}

/// Closing on a client that is still sending would reset it, and it would never read its refusal.
async fn linger(mut stream: TcpStream) -> io::Result<u64> {
    stream.shutdown().await?;
    io::copy(&mut stream, &mut io::sink()).await
}

/// Returns the cap on inbound connections. It first raises the soft limit on open files, which is
/// often 1,024, as far as the hard one allows.
fn most_connections() -> usize {
    let allowed = |limit: Option<u64>| limit.map_or(OPEN_FILES, |files| files.min(OPEN_FILES));
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    if allowed(current) < allowed(maximum) {
        let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(allowed(maximum)), maximum });
    }
    let files = allowed(getrlimit(Resource::Nofile).current);
    if files < OPEN_FILES {
        tracing::warn!(files, connections = files / 2, "the limit on open files is low");
    }
    (files / 2) as usize
}
