//! Writes a seeded week of traffic to standard output, as OTLP requests of 512 spans.
//!
//! Each request comes after four numbers of 32 bits, little-endian: its length, its spans, their
//! input tokens, and 1 if it holds roots that are to be sent late.

mod prose;
mod traffic;
mod wire;

use std::io::{self, Write};
use std::time::Instant;

use anyhow::Result;
use clap::Parser;
use tellwhy_ingest::{Encoding, Signal};
use tellwhy_model::{Time, sha256};

use crate::prose::Prose;
use crate::traffic::Traffic;
use crate::wire::Request;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const SPANS_A_REQUEST: u32 = 512;
const WEEK: u64 = 7 * 86_400 * 1_000_000_000;

/// It takes English prose on standard input, and makes its text from that.
#[derive(Parser)]
struct Args {
    spans: u64,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The end of the week, in seconds since 1970 [default: now]
    #[arg(long)]
    until: Option<u64>,
    /// Put the roots in requests of their own
    #[arg(long)]
    late_roots: bool,
    /// Write each call's messages as one JSON attribute
    #[arg(long)]
    json_history: bool,
    /// Write only how many spans a second one core decodes and hashes
    #[arg(long)]
    floor: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let mut traffic = Traffic::new(
        Prose::new(&io::read_to_string(io::stdin())?)?,
        args.seed,
        args.json_history,
    );
    let first = args
        .until
        .map_or(Time::now().0 as u64, |seconds| seconds * 1_000_000_000)
        - WEEK;
    let mut output = io::stdout().lock();
    let mut seconds = 0.0;
    let mut emit = |request: Request, release: &str, is_late: bool| -> Result<()> {
        let spans = request.spans;
        let tokens = request.input_tokens;
        let body = request.finish(release);
        if args.floor {
            let began = Instant::now();
            std::hint::black_box((
                tellwhy_ingest::decode(Signal::Traces, Encoding::Protobuf, &body)?,
                sha256(&body),
            ));
            seconds += began.elapsed().as_secs_f64();
        } else if spans > 0 {
            output.write_all(
                [body.len() as u32, spans, tokens, is_late.into()]
                    .map(u32::to_le_bytes)
                    .as_flattened(),
            )?;
            output.write_all(&body)?;
        }
        Ok(())
    };
    let mut made = 0;
    let mut request = Request::default();
    let mut roots = Request::default();
    while made < args.spans {
        let start = first + (WEEK as f64 * made as f64 / args.spans as f64) as u64;
        let release = if made < args.spans / 2 { "v12" } else { "v13" };
        let spans = traffic.trace(start);
        made += spans.len() as u64;
        for span in spans {
            (if args.late_roots && span.parent.is_none() {
                &mut roots
            } else {
                &mut request
            })
            .add(&span);
            if request.spans + roots.spans == SPANS_A_REQUEST
                || (made >= args.spans && span.parent.is_none())
            {
                emit(std::mem::take(&mut request), release, false)?;
                emit(std::mem::take(&mut roots), release, true)?;
            }
        }
    }
    if args.floor {
        writeln!(output, "{:.0}", made as f64 / seconds)?;
    }
    Ok(output.flush()?)
}
