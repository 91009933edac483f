use std::net::SocketAddr;

use anyhow::{Context, Result};
use tellwhy_store::ballista::{run_executor, run_scheduler};

use crate::cli::Global;

#[derive(clap::Args)]
pub struct Args {
    process: Process,
    /// Where to listen. An executor takes the next port too [default: 127.0.0.1:50050, or :50051 for an executor]
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<SocketAddr>,
    /// The name by which the others reach this machine
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Process {
    Scheduler,
    Executor,
}

impl Args {
    pub async fn run(self, global: &Global) -> Result<()> {
        let store = global
            .store
            .as_deref()
            .context("give --store, as the servers have it")?;
        let listen = |port| self.listen.unwrap_or(([127, 0, 0, 1], port).into());
        Ok(match self.process {
            Process::Scheduler => run_scheduler(store, listen(50050), self.host).await,
            Process::Executor => {
                let scheduler = global
                    .scheduler
                    .as_deref()
                    .context("give --scheduler HOST:PORT")?;
                run_executor(store, listen(50051), self.host, scheduler).await
            }
        }?)
    }
}
