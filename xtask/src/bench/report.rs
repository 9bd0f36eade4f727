//! Figures side by side, and their Markdown for `docs/performance.md`.
//!
//! The first column is ours and less is better, so a ratio is a peer's figure over ours: above 1, we lead.

pub struct Table {
    pub title: String,
    unit: &'static str,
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

    fn ratio(&self, peer: usize) -> Option<f64> {
        Some(self.figures[peer]? / self.figures[0]?)
    }
}

/// `value` to three figures, or to the unit.
pub fn rounded(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 4.0) as usize;
    format!("{value:.decimals$}")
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
        Self { title: title.into(), unit, columns, rows: Vec::new(), faults: Vec::new() }
    }

    pub fn summary(&self, peer: usize, chosen: impl Fn(&Row) -> bool) -> Option<Summary> {
        let ratios: Vec<_> =
            self.rows.iter().filter(|row| chosen(row)).filter_map(|row| row.ratio(peer)).collect();
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        Some(Summary { count: ratios.len(), mean, worst: ratios.into_iter().reduce(f64::min)? })
    }

    /// Every row.
    pub fn details(&self) -> String {
        let figures = self.columns.iter().map(|name| format!("{name} ({})", self.unit));
        let ratios = self.columns[1..].iter().map(|name| format!("Speed beside {name}"));
        let mut text = heading([String::new()].into_iter().chain(figures).chain(ratios).collect());
        for held_aside in [false, true] {
            for row in self.rows.iter().filter(|row| row.held_aside == held_aside) {
                let label = format!("{}{}", row.label, if held_aside { " (held aside)" } else { "" });
                let figures = row.figures.iter().map(|figure| figure.map_or("fails".into(), rounded));
                let ratios = (1..self.columns.len())
                    .map(|peer| row.ratio(peer).map_or(String::new(), |ratio| rounded(ratio) + "x"));
                text += &line([label].into_iter().chain(figures).chain(ratios));
            }
        }
        text
    }

    /// The geometric means of the groups and of the two sets, over the rows that both sides ran.
    pub fn means(&self) -> String {
        let peers = self.columns[1..]
            .iter()
            .flat_map(|name| [format!("Speed beside {name}"), "Worst".into(), "Count".into()]);
        let mut text = heading([String::new()].into_iter().chain(peers).collect());
        let mut add = |label: &str, chosen: &dyn Fn(&Row) -> bool| {
            let summaries: Vec<_> = (1..self.columns.len()).map(|peer| self.summary(peer, chosen)).collect();
            if summaries.iter().any(Option::is_some) {
                let cells = summaries.into_iter().flat_map(|summary| {
                    summary.map_or_else(Default::default, |Summary { count, mean, worst }| {
                        [rounded(mean) + "x", rounded(worst) + "x", count.to_string()]
                    })
                });
                text += &line([label.to_owned()].into_iter().chain(cells));
            }
        };
        for group in self.rows.chunk_by(|a, b| a.group == b.group) {
            add(&group[0].group, &|row| row.group == group[0].group);
        }
        add("**Tuning set**", &|row| !row.held_aside);
        add("**Held aside**", &|row| row.held_aside);
        add("**All**", &|_| true);
        text
    }

    pub fn has_means(&self) -> bool {
        self.columns.len() > 1 && self.rows.iter().any(|row| !row.group.is_empty())
    }
}
