//! The lead over the best peer, as bars on a logarithmic scale.

use crate::table::Row;

const WIDTH: f64 = 820.0;
const TOP: f64 = 76.0;
const ROW: f64 = 32.0;
const BAR: f64 = 12.0;

/// Where a tie is, and how far a doubling moves.
const LEVEL: f64 = 480.0;
const DOUBLING: f64 = 60.0;

const TICKS: [f64; 8] = [0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0];

/// For epoll and io_uring.
const COLOURS: [&str; 2] = ["#0072b2", "#e69f00"];

pub(crate) fn draw(rows: &[Row]) -> String {
    let bottom = TOP + ROW * rows.len() as f64;
    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{}" font-family="sans-serif" font-size="12">"#,
            bottom + 10.0
        ),
        r#"<rect width="100%" height="100%" fill="white"/>"#.into(),
        text(10.0, 22.0, "start", "The best peer's cost divided by phaseloop's. Right of 1, phaseloop wins."),
    ];
    for tick in TICKS {
        let (x, colour) = (place(tick), if tick == 1.0 { "black" } else { "#ddd" });
        parts.push(format!(r#"<path d="M{x} {}V{bottom}" stroke="{colour}"/>"#, TOP - 4.0));
        parts.push(text(x, TOP - 10.0, "middle", &tick.to_string()));
    }
    for (x, (name, colour)) in [10.0, 80.0].into_iter().zip(["epoll", "io_uring"].into_iter().zip(COLOURS)) {
        parts.extend([bar(x, x + BAR, 34.0, colour), text(x + BAR + 4.0, 44.0, "start", name)]);
    }
    for (number, row) in rows.iter().enumerate() {
        let top = TOP + ROW * number as f64;
        parts.push(text(10.0, top + BAR + 4.0, "start", &row.name));
        let leads = row.cells.iter().filter_map(|cell| row.lead(cell));
        for ((lead, colour), y) in leads.zip(COLOURS).zip([top, top + BAR + 1.0]) {
            let (x, gap, anchor) = if lead < 1.0 { (place(lead), -4.0, "end") } else { (place(lead), 4.0, "start") };
            parts.extend([bar(LEVEL, x, y, colour), text(x + gap, y + BAR - 2.0, anchor, &format!("{lead:.2}"))]);
        }
    }
    parts.join("\n") + "\n</svg>\n"
}

fn place(lead: f64) -> f64 {
    (LEVEL + DOUBLING * lead.log2().clamp(-3.5, 4.8)).round()
}

fn bar(from: f64, to: f64, y: f64, colour: &str) -> String {
    format!(r#"<rect x="{}" y="{y}" width="{}" height="{BAR}" fill="{colour}"/>"#, from.min(to), (to - from).abs())
}

fn text(x: f64, y: f64, anchor: &str, content: &str) -> String {
    format!(r#"<text x="{x}" y="{y}" text-anchor="{anchor}">{content}</text>"#)
}
