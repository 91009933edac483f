//! The two ports.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use axum::serve::ListenerExt;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::App;

/// How long requests that are under way may take once the server is told to stop.
const DRAIN: Duration = Duration::from_secs(10);
const LAST_FORWARDING: Duration = Duration::from_secs(3);

#[derive(Debug, thiserror::Error)]
#[error("cannot listen on {address}: {cause}; choose another address with {flag}")]
pub struct ServeError {
    address: String,
    cause: io::Error,
    flag: &'static str,
}

pub struct Listeners {
    sockets: [TcpListener; 2],
    pub http: SocketAddr,
    pub grpc: SocketAddr,
}

impl Listeners {
    pub async fn bind(http: &str, grpc: &str) -> Result<Self, ServeError> {
        let (http_socket, http) = bind(http, "--listen").await?;
        let (grpc_socket, grpc) = bind(grpc, "--grpc-listen").await?;
        Ok(Self { sockets: [http_socket, grpc_socket], http, grpc })
    }

    pub fn are_on_loopback(&self) -> bool {
        [self.http, self.grpc].iter().all(|address| address.ip().to_canonical().is_loopback())
    }

    /// Where a command on this machine reaches the server.
    pub fn local_url(&self) -> String {
        let mut address = self.http;
        if address.ip().is_unspecified() {
            address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
        }
        format!("http://{address}")
    }

    pub async fn serve(self, app: &App, router: axum::Router, until: impl Future<Output = ()>) {
        let stop = CancellationToken::new();
        let servers = self.sockets.map(|socket| {
            let socket = socket.tap_io(|connection| _ = connection.set_nodelay(true));
            tokio::spawn(
                axum::serve(socket, router.clone())
                    .with_graceful_shutdown(stop.clone().cancelled_owned())
                    .into_future(),
            )
        });
        until.await;
        stop.cancel();
        _ = tokio::time::timeout(DRAIN, futures::future::join_all(servers)).await;
        app.forwarder.deliveries.close();
        _ = tokio::time::timeout(LAST_FORWARDING, app.forwarder.deliveries.wait()).await;
    }
}

async fn bind(address: &str, flag: &'static str) -> Result<(TcpListener, SocketAddr), ServeError> {
    let failed = |cause| ServeError { address: address.to_owned(), cause, flag };
    let socket = TcpListener::bind(address).await.map_err(failed)?;
    let bound = socket.local_addr().map_err(failed)?;
    Ok((socket, bound))
}
