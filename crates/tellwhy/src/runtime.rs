//! The allocator and the threads, set so that the process holds little more memory than it uses.

use std::cell::Cell;
use std::ffi::c_long;
use std::time::{Duration, Instant};

use tokio::runtime::{Builder, Runtime};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// By default freed memory is kept for seconds. With no delay at all, ingest is a quarter slower.
const PURGE_DELAY_MS: c_long = 25;
/// Values may be nested, and the query planner recurses.
const STACK_BYTES: usize = 16 << 20;
const IDLE_THREAD_LIFE: Duration = Duration::from_millis(500);
const TIDY_EVERY: Duration = Duration::from_secs(2);

/// Each thread keeps tens of megabytes of its own for reuse, and a query over many files would
/// start one for each. So they are few, an idle one ends, and one that cannot end gives its memory
/// back now and then.
pub fn new() -> std::io::Result<Runtime> {
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, PURGE_DELAY_MS);
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    Builder::new_multi_thread()
        .thread_stack_size(STACK_BYTES)
        .max_blocking_threads(2 * cores + 4)
        .thread_keep_alive(IDLE_THREAD_LIFE)
        .on_thread_park(tidy)
        .enable_all()
        .build()
}

fn tidy() {
    thread_local!(static TIDIED: Cell<Instant> = Cell::new(Instant::now()));
    if TIDIED.get().elapsed() > TIDY_EVERY {
        mimalloc::collect(true);
        TIDIED.set(Instant::now());
    }
}
