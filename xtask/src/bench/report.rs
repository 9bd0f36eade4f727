//! Figures side by side, and their Markdown for `docs/performance.md`.
//!
//! The first column is ours. A ratio above 1 always means that we lead.

pub struct Table {
    pub title: String,
    pub unit: &'static str,
    pub more_is_better: bool,
    /// Whether the chart shows its means.
    pub is_headline: bool,
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
    /// Outputs that disagree.
    pub faults: Vec<String>,
}

pub struct Row {
    pub label: String,
    /// The rows of a group are also summed up together. It is empty where a mean makes no sense.
    pub group: String,
    pub held_aside: bool,
    /// One for each column, unless that contender failed.
    pub figures: Vec<Option<f64>>,
}

/// How some rows compare with one peer.
pub struct Summary {
    pub count: usize,
    pub mean: f64,
    pub worst: f64,
}

impl Row {
    pub fn plain(label: &str, figures: impl IntoIterator<Item = Option<f64>>) -> Self {
        Self {
            label: label.into(),
            group: String::new(),
            held_aside: false,
            figures: figures.into_iter().collect(),
        }
    }
}

/// `value` to three figures, or to the unit.
pub fn rounded(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 4.0) as usize;
    format!("{value:.decimals$}")
}

fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}

fn line(cells: impl IntoIterator<Item = String>) -> String {
    cells.into_iter().map(|cell| format!("| {cell} ")).collect::<String>() + "|\n"
}

fn heading(cells: Vec<String>) -> String {
    let rule = format!("|---|{}\n", "--:|".repeat(cells.len() - 1));
    line(cells) + &rule
}

impl Table {
    pub fn new(title: &str, unit: &'static str, columns: Vec<String>) -> Self {
        Self {
            title: title.into(),
            unit,
            more_is_better: false,
            is_headline: true,
            columns,
            rows: Vec::new(),
            faults: Vec::new(),
        }
    }

    fn ratio(&self, row: &Row, peer: usize) -> Option<f64> {
        let ratio = row.figures[peer]? / row.figures[0]?;
        Some(if self.more_is_better { ratio.recip() } else { ratio })
    }

    pub fn summary(&self, peer: usize, chosen: impl Fn(&Row) -> bool) -> Option<Summary> {
        let ratios: Vec<_> =
            self.rows.iter().filter(|row| chosen(row)).filter_map(|row| self.ratio(row, peer)).collect();
        Some(Summary {
            count: ratios.len(),
            mean: geometric_mean(&ratios),
            worst: ratios.into_iter().reduce(f64::min)?,
        })
    }

    pub fn has_means(&self) -> bool {
        self.rows.iter().any(|row| !row.group.is_empty())
    }

    /// What went wrong on our side.
    pub fn all_faults(&self) -> impl Iterator<Item = String> {
        let failed = self.rows.iter().filter(|row| row.figures[0].is_none());
        let faults =
            failed.map(|row| format!("{} has no figure of ours", row.label)).chain(self.faults.clone());
        faults.map(|fault| format!("{}: {fault}", self.title))
    }

    fn figure_heading(&self, column: usize) -> String {
        let name = &self.columns[column];
        if self.unit.is_empty() { name.clone() } else { format!("{name} ({})", self.unit) }
    }

    /// Every row.
    pub fn details(&self) -> String {
        let figures = (0..self.columns.len()).map(|column| self.figure_heading(column));
        let ratios = self.columns[1..].iter().map(|name| format!("Lead over {name}"));
        let mut text = heading([String::new()].into_iter().chain(figures).chain(ratios).collect());
        for held_aside in [false, true] {
            for row in self.rows.iter().filter(|row| row.held_aside == held_aside) {
                let label = format!("{}{}", row.label, if held_aside { " (held aside)" } else { "" });
                let figures = row.figures.iter().map(|figure| figure.map_or("fails".into(), rounded));
                let ratios = (1..self.columns.len())
                    .map(|peer| self.ratio(row, peer).map_or(String::new(), |ratio| rounded(ratio) + "x"));
                text += &line([label].into_iter().chain(figures).chain(ratios));
            }
        }
        text
    }

    /// The geometric means of the groups and of the two sets. A ratio covers the rows that both sides ran.
    pub fn means(&self) -> String {
        let peers = self.columns[1..]
            .iter()
            .flat_map(|name| [format!("Lead over {name}"), "Worst".into(), "Of".into()]);
        let mut text = heading(
            [String::new(), "Inputs".into(), self.figure_heading(0)].into_iter().chain(peers).collect(),
        );
        let mut add = |label: &str, chosen: &dyn Fn(&Row) -> bool| {
            let ours: Vec<_> =
                self.rows.iter().filter(|row| chosen(row)).filter_map(|row| row.figures[0]).collect();
            let peers = (1..self.columns.len()).flat_map(|peer| {
                self.summary(peer, chosen).map_or_else(Default::default, |Summary { count, mean, worst }| {
                    [rounded(mean) + "x", rounded(worst) + "x", count.to_string()]
                })
            });
            if !ours.is_empty() {
                text += &line(
                    [label.into(), ours.len().to_string(), rounded(geometric_mean(&ours))]
                        .into_iter()
                        .chain(peers),
                );
            }
        };
        for group in self.rows.chunk_by(|a, b| a.group == b.group) {
            add(&group[0].group, &|row| row.group == group[0].group);
        }
        add("Tuning set", &|row| !row.held_aside);
        add("Held aside", &|row| row.held_aside);
        add("**All**", &|_| true);
        text
    }
}

/// A line for each of several tables of times, which has its table of peak memory after it.
pub fn overview(tables: &[Table], groups: &[&str]) -> String {
    let times = groups.iter().map(|group| format!("{group} (ms)"));
    let rest =
        ["Peak (MiB)", "Peer", "Inputs", "Lead", "Worst", "Held aside", "Lead in memory"].map(String::from);
    let mut text = heading([String::new()].into_iter().chain(times).chain(rest).collect());
    let ours = |table: &Table, chosen: &dyn Fn(&Row) -> bool| {
        let figures: Vec<_> =
            table.rows.iter().filter(|row| chosen(row)).filter_map(|row| row.figures[0]).collect();
        if figures.is_empty() { String::new() } else { rounded(geometric_mean(&figures)) }
    };
    let lead =
        |summary: Option<Summary>| summary.map_or(String::new(), |summary| rounded(summary.mean) + "x");
    for [time, memory] in tables.as_chunks().0 {
        let mut start = vec![time.title.clone()];
        start.extend(groups.iter().map(|group| ours(time, &|row| row.group == *group)));
        start.push(ours(memory, &|_| true));
        let peers = (1..time.columns.len()).filter_map(|peer| {
            let Summary { count, mean, worst } = time.summary(peer, |_| true)?;
            let (held_aside, memory) =
                (time.summary(peer, |row| row.held_aside), memory.summary(peer, |_| true));
            let [mean, worst] = [mean, worst].map(|ratio| rounded(ratio) + "x");
            Some([time.columns[peer].clone(), count.to_string(), mean, worst, lead(held_aside), lead(memory)])
        });
        let mut peers: Vec<_> = peers.collect();
        if peers.is_empty() {
            peers.push([
                "none".into(),
                time.rows.len().to_string(),
                "".into(),
                "".into(),
                "".into(),
                "".into(),
            ]);
        }
        text.extend(peers.into_iter().map(|peer| line(start.iter().cloned().chain(peer))));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn means_leave_out_what_a_peer_failed_and_keep_the_sets_apart() {
        let mut table = Table::new("Time", "ms", vec!["spiracl".into(), "peer".into()]);
        for (held_aside, figures) in
            [(false, [Some(1.0), Some(8.0)]), (true, [Some(4.0), Some(2.0)]), (true, [Some(2.0), None])]
        {
            table.rows.push(Row { group: "small".into(), held_aside, ..Row::plain("", figures) });
        }
        let means = table.means();
        assert!(means.contains("| Held aside | 2 | 2.83 | 0.500x | 0.500x | 1 |"), "{means}");
        assert!(means.contains("| **All** | 3 | 2.00 | 2.00x | 0.500x | 2 |"), "{means}");
    }
}
