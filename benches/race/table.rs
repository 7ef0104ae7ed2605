//! Timing the sides of a race, checking that they agree, and printing the table.

use std::collections::HashMap;
use std::fmt::Display;
use std::hint::black_box;
use std::process::Command;
use std::time::{Duration, Instant};

/// Set for the copy of this program that measures memory.
const WEIGHING: &str = "GRIDSEEK_BENCH_WEIGH";
/// The least time that a side repeats its work for, and that the sides take turns for.
const TURN: Duration = Duration::from_millis(10);
const ROW: Duration = Duration::from_millis(400);

/// A name, and work that returns a number on which all sides must agree.
pub type Side<'a> = (&'a str, &'a mut dyn FnMut() -> u64);
type Section = (&'static str, fn(&mut Table));

#[derive(Default)]
pub struct Table {
    weighing: bool,
    /// Peak kilobytes by workload and side.
    weights: HashMap<String, f64>,
    /// Each peer's ratios since the last mean.
    ratios: Vec<(String, Vec<f64>)>,
}

/// Runs the sections named on the command line, or all of them.
pub fn run(sections: &[Section]) {
    let names: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let mut table = Table { weighing: std::env::var_os(WEIGHING).is_some(), ..Table::default() };
    // `cargo test --all-targets` runs this too, unoptimised and without the flag.
    if !std::env::args().any(|arg| arg == "--bench") {
        return;
    }
    if !table.weighing {
        // After this glibc keeps freed memory, as in a long-running program, so that no row depends on
        // which rows ran before it.
        drop(black_box(vec![1_u8; 30 << 20]));
        println!(
            "| workload | gridseek | MB | peer | its time | MB | ratio |\n| --- | --: | --: | --- | --: | --: | --: |"
        );
    }
    for (name, section) in sections
        .iter()
        .filter(|(name, _)| names.is_empty() || names.iter().any(|wanted| wanted == name))
    {
        if !table.weighing && !std::env::args().any(|arg| arg == "--no-memory") {
            table.weights = weigh_section(name);
        }
        section(&mut table);
    }
}

/// Runs a section once in a process whose allocator gives freed memory straight back, so that the
/// timed process can keep the system allocator as users have it.
fn weigh_section(name: &str) -> HashMap<String, f64> {
    let tunables =
        [(WEIGHING, "1"), ("MALLOC_TRIM_THRESHOLD_", "0"), ("MALLOC_MMAP_THRESHOLD_", "16384")];
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--bench", name])
        .envs(tunables)
        .output()
        .unwrap();
    let lines = String::from_utf8(output.stdout).unwrap();
    lines
        .lines()
        .filter_map(|line| line.rsplit_once(' '))
        .map(|(key, size)| (key.into(), size.parse().unwrap()))
        .collect()
}

/// One of the kernel's figures for this process, in kilobytes. It needs Linux.
fn status(field: &str) -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.split(field).nth(1)?.split_whitespace().next()?.parse().ok()
}

/// The kilobytes by which `work` raises the resident memory at its peak, but for the program's code.
fn peak_of(work: &mut dyn FnMut() -> u64) -> Option<f64> {
    // Earlier work leaves resident gaps in the heap, which this work must not get for nothing.
    let filled = status("RssAnon:")? + 256.0;
    while status("RssAnon:")? < filled {
        (0..1024).for_each(|_| std::mem::forget(black_box(Box::new(0_u8))));
    }
    let peak = || Some(status("VmHWM:")? - status("RssFile:")?);
    std::fs::write("/proc/self/clear_refs", "5").ok()?;
    let before = peak()?;
    black_box(work());
    Some((peak()? - before).max(0.0))
}

fn pretty(seconds: f64) -> String {
    let units = [("s", 1.0), ("ms", 1e3), ("µs", 1e6)];
    let (unit, scale) =
        units.into_iter().find(|(_, scale)| seconds * scale >= 1.0).unwrap_or(("ns", 1e9));
    format!("{} {unit}", three_digits(seconds * scale))
}

fn three_digits(number: f64) -> String {
    format!("{number:.*}", usize::from(number < 100.0) + usize::from(number < 10.0))
}

impl Table {
    /// Whether this is the copy of the program that measures its own memory.
    pub fn is_weighing(&self) -> bool {
        self.weighing
    }

    /// Times our side and each peer in turn, keeps the best time of each, and prints a line for each
    /// peer. Times are divided by `jobs`, the number of inputs that one call works through.
    pub fn race(
        &mut self,
        workload: impl Display,
        jobs: usize,
        ours: &mut dyn FnMut() -> u64,
        peers: &mut [Side<'_>],
    ) {
        let mut sides: Vec<Side<'_>> = vec![("gridseek", ours)];
        sides.extend(peers.iter_mut().map(|(name, work)| (*name, &mut **work as _)));
        if self.weighing {
            for (name, work) in sides {
                peak_of(work).inspect(|size| println!("{workload}/{name} {size}"));
            }
            return;
        }
        let (mut times, mut answer) = (vec![Duration::MAX; sides.len()], None);
        // The machine's own speed wavers, so quick sides take many short turns.
        let row = Instant::now();
        for round in (0..).take_while(|&round| round < 3 || row.elapsed() < ROW) {
            for ((name, work), best) in sides.iter_mut().zip(&mut times) {
                let turn = Instant::now();
                // A side that takes seconds runs once.
                while round == 0 && *best == Duration::MAX
                    || *best < Duration::from_secs(2) && turn.elapsed() < TURN
                {
                    let began = Instant::now();
                    let found = black_box(work());
                    *best = began.elapsed().min(*best);
                    assert_eq!(
                        found,
                        *answer.get_or_insert(found),
                        "{name} disagrees on {workload}"
                    );
                }
            }
        }
        let cells = |side: usize| {
            let size = self.weights.get(&format!("{workload}/{}", sides[side].0));
            let size = size.map_or("-".into(), |size| format!("{:.1}", size / 1000.0));
            format!("{} | {size}", pretty(times[side].as_secs_f64() / jobs as f64))
        };
        if sides.len() == 1 {
            println!("| {workload} | {} | | | | |", cells(0));
        }
        for (side, (name, _)) in sides.iter().enumerate().skip(1) {
            let ratio = times[side].as_secs_f64() / times[0].as_secs_f64();
            let ours = if side == 1 { format!("{workload} | {}", cells(0)) } else { "| |".into() };
            println!("| {ours} | {name} | {} | {}x |", cells(side), three_digits(ratio));
            match self.ratios.iter_mut().find(|(peer, _)| peer == name) {
                Some((_, ratios)) => ratios.push(ratio),
                None => self.ratios.push((name.to_string(), vec![ratio])),
            }
        }
    }

    /// Prints each peer's geometric mean over the races since the last mean, beside its target.
    pub fn mean(&mut self, title: &str, targets: &[f64]) {
        for (i, (peer, ratios)) in std::mem::take(&mut self.ratios).into_iter().enumerate() {
            let mean =
                (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
            let target =
                targets.get(i).map_or(String::new(), |target| format!(", target {target}x"));
            println!(
                "| **{title}: mean{target}** | | | {peer} | | | **{}x** |",
                three_digits(mean)
            );
        }
    }
}

/// Adds up the answers for many inputs, with one that has none counted as 0 and the others from 1.
pub fn total<'a, T>(inputs: &'a [T], mut answer: impl FnMut(&'a T) -> Option<u64>) -> u64 {
    inputs.iter().map(|input| answer(black_box(input)).map_or(0, |answer| answer + 1)).sum()
}
