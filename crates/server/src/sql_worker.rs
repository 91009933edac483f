//! Runs users' SQL in a child process with a limit on its memory, so that no query takes the server
//! down.
//!
//! The child is this same binary. It reads a job on standard input, and writes rows or an error on
//! standard output.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{ExitCode, Stdio};

use tellwhy_store::SqlJob;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use tokio::sync::Semaphore;

use crate::error::{ApiError, Code};

/// The argument that makes the binary a worker.
pub const COMMAND: &str = "sql-worker";

const AT_ONCE: usize = 4;
const QUERY_FAILED: u8 = 2;
/// The planner recurses once for each operator of an expression.
const STACK_BYTES: usize = 32 << 20;

pub(crate) struct Workers(Semaphore);

impl Default for Workers {
    fn default() -> Self {
        Self(Semaphore::new(AT_ONCE))
    }
}

impl Workers {
    /// Gives the rows as JSON. Dropping the future ends the child.
    pub(crate) async fn run(&self, job: &SqlJob) -> Result<Vec<u8>, ApiError> {
        let _turn = self.0.acquire().await;
        let output = run_child(job).await.map_err(|error| {
            Code::Internal.because(format_args!("the SQL worker could not run: {error}"))
        })?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let reported = serde_json::from_slice::<tellwhy_store::Error>(&output.stdout)
            .ok()
            .filter(|_| output.status.code() == Some(QUERY_FAILED.into()));
        Err(reported.map_or_else(
            || {
                Code::Invalid.because(format_args!(
                    "the query was stopped: it needs more than the limit of {} MiB of memory, or is nested too deeply",
                    job.process_bytes() >> 20
                ))
            },
            Into::into,
        ))
    }
}

async fn run_child(job: &SqlJob) -> io::Result<std::process::Output> {
    // On Linux this still works after an upgrade has replaced the file.
    let binary = if cfg!(target_os = "linux") {
        PathBuf::from("/proc/self/exe")
    } else {
        std::env::current_exe()?
    };
    let mut command = Command::new(binary);
    command
        .arg(COMMAND)
        .env_remove("TELLWHY_MASTER_KEY")
        .env_remove("TELLWHY_NEW_MASTER_KEY")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut child = command.kill_on_drop(true).spawn()?;
    if let Some(mut input) = child.stdin.take() {
        input.write_all(&serde_json::to_vec(job)?).await?;
    }
    child.wait_with_output().await
}

/// The child's `main`.
pub fn main() -> ExitCode {
    work().unwrap_or(ExitCode::FAILURE)
}

fn work() -> io::Result<ExitCode> {
    let job: SqlJob = serde_json::from_reader(io::stdin().lock())?;
    #[cfg(unix)]
    {
        // Where a lower limit is set already, that one holds.
        _ = rlimit::Resource::DATA.set(job.process_bytes(), job.process_bytes());
        _ = rlimit::Resource::CORE.set(0, 0);
    }

    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(4)
        .thread_stack_size(STACK_BYTES)
        .enable_all()
        .build()?;
    // The server ends a late worker, but may itself be gone.
    std::thread::spawn(|| {
        std::thread::sleep(tellwhy_store::TIME_LIMIT * 2);
        std::process::exit(1);
    });
    let (reply, code) = match runtime
        .block_on(runtime.spawn(job.run()))
        .map_err(tellwhy_store::Error::from)
        .flatten()
    {
        Ok(rows) => (rows, ExitCode::SUCCESS),
        Err(error) => (serde_json::to_string(&error)?, QUERY_FAILED.into()),
    };
    io::stdout().write_all(reply.as_bytes())?;
    io::stdout().flush()?;
    runtime.shutdown_background();
    Ok(code)
}
