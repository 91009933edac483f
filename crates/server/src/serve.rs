//! The two ports.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use axum::extract::ConnectInfo;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto;
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tower::ServiceExt;

use crate::{App, Site, Tls};

/// How long requests that are under way may take once the server is told to stop.
const DRAIN: Duration = Duration::from_secs(10);
const LAST_FORWARDING: Duration = Duration::from_secs(3);
/// More wait to be accepted.
const MAX_CONNECTIONS: u64 = 4096;
/// How long a connection may take to begin its next request.
const IDLE: Duration = Duration::from_secs(120);
const HANDSHAKE: Duration = Duration::from_secs(10);
const BUFFER_BYTES: usize = 128 << 10;

#[derive(Debug, thiserror::Error)]
#[error("cannot listen on {address}: {cause}; choose another address with {flag}")]
pub struct ServeError {
    address: String,
    cause: io::Error,
    flag: &'static str,
}

pub struct Listeners {
    sockets: [TcpListener; 2],
    tls: Option<Arc<Tls>>,
    pub http: SocketAddr,
    pub grpc: SocketAddr,
}

impl Listeners {
    pub async fn bind(http: &str, grpc: &str, tls: Option<Tls>) -> Result<Self, ServeError> {
        let (http_socket, http) = bind(http, "--listen").await?;
        let (grpc_socket, grpc) = bind(grpc, "--grpc-listen").await?;
        Ok(Self {
            sockets: [http_socket, grpc_socket],
            tls: tls.map(Arc::new),
            http,
            grpc,
        })
    }

    pub fn are_on_loopback(&self) -> bool {
        [self.http, self.grpc]
            .iter()
            .all(|address| address.ip().to_canonical().is_loopback())
    }

    /// Where a command on this machine reaches the server.
    pub fn local_url(&self, site: &Site) -> String {
        let mut address = self.http;
        if address.ip().is_unspecified() {
            address.set_ip(if address.is_ipv4() {
                Ipv4Addr::LOCALHOST.into()
            } else {
                Ipv6Addr::LOCALHOST.into()
            });
        }
        format!("{}://{address}{}", site.scheme(), site.base_path.as_str())
    }

    pub async fn serve(self, app: &App, router: axum::Router, until: impl Future<Output = ()>) {
        // Connections must leave the store some files to open.
        let files =
            rlimit::increase_nofile_limit(2 * MAX_CONNECTIONS).unwrap_or(2 * MAX_CONNECTIONS);
        let stop = CancellationToken::new();
        let room = Arc::new(Semaphore::new(MAX_CONNECTIONS.min(files / 2) as usize));
        let connections = TaskTracker::new();
        let router = app.settings.site.mount(router);
        let [http, grpc] = self.sockets;
        let accept = async |socket: TcpListener| {
            while let Ok(place) = room.clone().acquire_owned().await {
                match socket.accept().await {
                    Ok(accepted) => {
                        _ = connections.spawn(connect(
                            accepted,
                            self.tls.clone(),
                            router.clone(),
                            stop.clone(),
                            place,
                        ))
                    }
                    Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
                }
            }
        };
        tokio::select! {
            () = until => {}
            _ = futures::future::join(accept(http), accept(grpc)) => {}
        }
        stop.cancel();
        connections.close();
        _ = tokio::time::timeout(DRAIN, connections.wait()).await;
        _ = tokio::time::timeout(LAST_FORWARDING, app.forwarder.finish()).await;
    }
}

async fn connect(
    (stream, peer): (TcpStream, SocketAddr),
    tls: Option<Arc<Tls>>,
    router: axum::Router,
    stop: CancellationToken,
    _place: OwnedSemaphorePermit,
) {
    _ = stream.set_nodelay(true);
    let Some(tls) = tls else {
        return converse(stream, peer, router, stop).await;
    };
    let handshake = tokio::time::timeout(HANDSHAKE, tls.acceptor().accept(stream));
    if let Some(Ok(Ok(stream))) = stop.run_until_cancelled(handshake).await {
        converse(stream, peer, router, stop).await;
    }
}

async fn converse(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    peer: SocketAddr,
    router: axum::Router,
    stop: CancellationToken,
) {
    // Until its first bytes say which protocol it speaks, no other limit applies.
    let mut stream = BufReader::with_capacity(1, stream);
    let first = stop.run_until_cancelled(tokio::time::timeout(IDLE, stream.fill_buf()));
    if !matches!(first.await, Some(Ok(Ok([_])))) {
        return;
    }
    let router = router.map_request(move |mut request: axum::http::Request<_>| {
        request.extensions_mut().insert(ConnectInfo(peer));
        request
    });
    let mut builder = auto::Builder::new(TokioExecutor::new());
    builder
        .http1()
        .timer(TokioTimer::new())
        .header_read_timeout(IDLE)
        .max_buf_size(BUFFER_BYTES);
    let mut connection = std::pin::pin!(
        builder.serve_connection(TokioIo::new(stream), TowerToHyperService::new(router))
    );
    if stop
        .run_until_cancelled(connection.as_mut())
        .await
        .is_none()
    {
        connection.as_mut().graceful_shutdown();
        _ = connection.await;
    }
}

async fn bind(address: &str, flag: &'static str) -> Result<(TcpListener, SocketAddr), ServeError> {
    let failed = |cause| ServeError {
        address: address.to_owned(),
        cause,
        flag,
    };
    let socket = TcpListener::bind(address).await.map_err(failed)?;
    let bound = socket.local_addr().map_err(failed)?;
    Ok((socket, bound))
}
