//! phaseloop beside Node, libuv, tokio, monoio and compio: `cargo bench -p phaseloop-benches --features peers --bench compare`.

mod cases;
mod chart;
mod clients;
mod contestants;
mod same_futures;
mod table;

use cases::{CASES, Case};
use clap::Parser;
use contestants::Contestant;
use indicatif::ProgressBar;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use phaseloop_benches::{FILE_SIZE, Sample};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, io};
use table::Row;

/// Runs each workload on each contestant in turn, prints two tables and draws a chart. Needs wrk and two quiet cores.
#[derive(Parser)]
struct Options {
    /// Only the cases whose name contains this
    #[arg(default_value = "")]
    filter: String,

    /// How many runs each median is of
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,

    /// Instead of the peers, run phaseloop at this many times the size
    #[arg(long, value_name = "FACTOR", value_parser = clap::value_parser!(u64).range(2..=10))]
    scale: Option<u64>,

    /// Where the chart goes
    #[arg(long, value_name = "FILE", default_value = concat!(env!("CARGO_TARGET_TMPDIR"), "/comparison.svg"))]
    chart: PathBuf,

    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> ExitCode {
    compare(Options::parse())
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn compare(options: Options) -> io::Result<()> {
    let (_, most_descriptors) = getrlimit(Resource::RLIMIT_NOFILE)?;
    setrlimit(Resource::RLIMIT_NOFILE, most_descriptors, most_descriptors)?;
    // Unlike the system's temporary directory, this is on a disk.
    let dir = Path::new(env!("CARGO_TARGET_TMPDIR"));
    fs::write(dir.join(contestants::FILE), [7; FILE_SIZE])?;

    let field = options.scale.map_or_else(|| contestants::all(dir), contestants::at_two_sizes);
    let cases = Vec::from_iter(CASES.iter().filter(|case| case.name.contains(&options.filter)));
    let progress = ProgressBar::new(cases.len() as u64 * u64::from(options.rounds));
    let mut rows = Vec::new();
    for case in cases {
        let mut samples: Vec<Vec<Sample>> = vec![Vec::new(); field.len()];
        for _ in 0..options.rounds {
            for (contestant, samples) in field.iter().zip(&mut samples) {
                samples.extend(measure(case, contestant, dir)?);
            }
            progress.inc(1);
        }
        rows.extend(case.costs.iter().map(|&cost| Row::new(case, cost, &field, &samples)));
    }
    progress.finish_and_clear();
    table::print(&rows);
    if options.scale.is_none() {
        if !rows.is_empty() {
            fs::write(&options.chart, chart::draw(&rows))?;
            eprintln!("The chart is {}", options.chart.display());
        }
        same_futures::print(&options.filter, options.rounds, dir)?;
    }
    Ok(())
}

fn measure(case: &Case, contestant: &Contestant, dir: &Path) -> io::Result<Option<Sample>> {
    let explain = |error| io::Error::other(format!("{} on {}: {error}", case.name, contestant.name));
    contestant.measure(case, dir).map_err(explain)
}
