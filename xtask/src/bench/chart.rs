//! The headline ratios as a bar chart in SVG, on a logarithmic axis that starts from a tie.

use super::report::{Table, rounded};

const WIDTH: f64 = 820.0;
const LABELS: f64 = 370.0;
/// Room for the figure after the longest bar.
const MARGIN: f64 = 130.0;
const TOP: f64 = 64.0;
const PITCH: f64 = 26.0;

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('`', "")
}

/// A bar for each peer of each table of times: the geometric mean, with a mark at the worst.
pub fn draw(tables: &[Table], machine: &str) -> String {
    let mut bars = Vec::new();
    for table in tables.iter().filter(|table| table.has_means() && table.is_headline) {
        for (peer, name) in table.columns.iter().enumerate().skip(1) {
            bars.extend(
                table
                    .summary(peer, |_| true)
                    .map(|summary| (format!("{}, beside {name}", table.title), summary)),
            );
        }
    }
    let least = bars.iter().map(|bar| bar.1.worst).fold(1.0, f64::min).ln();
    let most = bars.iter().map(|bar| bar.1.mean).fold(2.0, f64::max).ln();
    let x = |ratio: f64| (LABELS + (ratio.ln() - least) / (most - least) * (WIDTH - LABELS - MARGIN)).round();
    let bottom = TOP + PITCH * bars.len() as f64;
    let text = |x: f64, y: f64, style: &str, text: &str| {
        format!("<text x='{x}' y='{y}' {style}>{}</text>\n", escaped(text))
    };

    let height = bottom + 32.0;
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{WIDTH}' height='{height}' viewBox='0 0 {WIDTH} {height}' \
         font-family='sans-serif' font-size='13' fill='#1f2328'>\n\
         <rect width='{WIDTH}' height='{height}' rx='6' fill='#ffffff'/>\n"
    );
    svg += &text(16.0, 26.0, "font-size='16' font-weight='bold'", "How many times as fast spiracl is");
    svg += &text(
        16.0,
        46.0,
        "fill='#59636e'",
        &format!("Geometric mean, with a dot at the worst input. {machine}"),
    );
    for tick in [0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0_f64]
        .into_iter()
        .filter(|tick| (least..=most).contains(&tick.ln()))
    {
        let (x, colour) = (x(tick), if tick == 1.0 { "#59636e" } else { "#d1d9e0" });
        svg += &format!("<line x1='{x}' y1='{TOP}' x2='{x}' y2='{bottom}' stroke='{colour}'/>\n");
        svg += &text(x, bottom + 18.0, "text-anchor='middle' fill='#59636e'", &format!("{tick}x"));
    }
    for (index, (label, summary)) in bars.iter().enumerate() {
        let (y, tie, end) = (TOP + PITCH * (index as f64 + 0.5), x(1.0), x(summary.mean));
        let (left, length, top) = (tie.min(end), (end - tie).abs(), y - 8.0);
        let colour = if summary.mean >= 1.0 { "#54aeff" } else { "#ff8182" };
        svg += &text(LABELS - 14.0, y + 4.0, "text-anchor='end'", label);
        svg += &format!("<rect x='{left}' y='{top}' width='{length}' height='16' fill='{colour}'/>\n");
        svg += &format!("<circle cx='{}' cy='{y}' r='3'/>\n", x(summary.worst));
        svg +=
            &text(tie.max(end) + 8.0, y + 4.0, "font-weight='bold'", &format!("{}x", rounded(summary.mean)));
    }
    svg + "</svg>\n"
}
