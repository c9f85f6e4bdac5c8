//! From samples to a Markdown table.

use crate::cases::{Case, Cost};
use crate::contestants::Contestant;
use phaseloop_benches::Sample;

/// One cost of one case.
pub(crate) struct Row {
    pub(crate) name: String,
    cost: Cost,
    pub(crate) cells: Vec<Cell>,
}

pub(crate) struct Cell {
    pub(crate) contestant: String,
    is_peer: bool,
    median: Option<f64>,
}

impl Row {
    pub(crate) fn new(case: &Case, cost: Cost, field: &[Contestant], samples: &[Vec<Sample>]) -> Self {
        let median = |samples: &[Sample]| {
            let mut costs = Vec::from_iter(samples.iter().map(|sample| cost.of_one(sample)));
            costs.sort_by(f64::total_cmp);
            costs.get(costs.len() / 2).copied()
        };
        let variants = Vec::from_iter(field.iter().zip(samples));
        let cells = variants.chunk_by(|a, b| a.0.name == b.0.name).map(|variants| Cell {
            contestant: variants[0].0.name.clone(),
            is_peer: variants[0].0.is_peer,
            median: variants.iter().filter_map(|(_, samples)| median(samples)).reduce(f64::min),
        });
        Self { name: format!("{}: {}", case.name, cost.name()), cost, cells: cells.collect() }
    }

    /// The best peer's cost divided by this one, if it is ours.
    pub(crate) fn lead(&self, cell: &Cell) -> Option<f64> {
        let best = self.cells.iter().filter(|cell| cell.is_peer).filter_map(|cell| cell.median).reduce(f64::min)?;
        cell.median.filter(|_| !cell.is_peer).map(|ours| best / ours)
    }

    fn text(&self, cell: &Cell) -> String {
        let amount = match (cell.median, self.cost) {
            (None, _) => "–".into(),
            (Some(bytes), Cost::Memory) => format!("{bytes:.0} B"),
            (Some(nanos @ ..1e3), _) => format!("{nanos:.0} ns"),
            (Some(nanos @ ..1e5), _) => format!("{:.1} µs", nanos / 1e3),
            (Some(nanos), _) => format!("{:.0} µs", nanos / 1e3),
        };
        self.lead(cell).map_or(amount.clone(), |lead| format!("{amount} ({lead:.2})"))
    }
}

pub(crate) fn print(rows: &[Row]) {
    let Some(first) = rows.first() else { return };
    let names = Vec::from_iter(first.cells.iter().map(|cell| cell.contestant.as_str()));
    println!("| For one operation | {} |\n|---|{}", names.join(" | "), "---|".repeat(names.len()));
    for row in rows {
        println!("| {} | {} |", row.name, Vec::from_iter(row.cells.iter().map(|cell| row.text(cell))).join(" | "));
    }
}
