//! Source text in which the parts that may be simplified are marked, and its shrinking.
//!
//! Shrinking walks the parts from the outside in, so that large ones go first. It tries a part's stand-in, then
//! each nearest part of the same kind inside it, and repeats the walk until nothing changes.

const OPEN: char = '«';
const SEPARATOR: char = '¦';
const CLOSE: char = '»';

/// `text`, which may be replaced by `stand_in` or by any part of the same `kind` inside it.
pub fn part(kind: &str, stand_in: &str, text: &str) -> String {
    format!("{OPEN}{kind}{SEPARATOR}{stand_in}{SEPARATOR}{text}{CLOSE}")
}

/// Statements, which may be left out.
pub fn statement(text: &str) -> String {
    part("statement", "", text)
}

/// Other text that may be left out.
pub fn optional(text: &str) -> String {
    part("", "", text)
}

/// `text` without its marks.
pub fn plain(text: &str) -> String {
    Outline::parse(text).0.iter().filter_map(Piece::text).collect()
}

#[derive(Clone)]
enum Piece {
    Text(String),
    Open { kind: String, stand_in: String },
    Close,
}

impl Piece {
    fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

#[derive(Clone)]
pub struct Outline(Vec<Piece>);

impl Outline {
    pub fn parse(mut marked: &str) -> Self {
        let mut pieces = Vec::new();
        while let Some(at) = marked.find([OPEN, CLOSE]) {
            pieces.push(Piece::Text(marked[..at].into()));
            marked = if let Some(rest) = marked[at..].strip_prefix(OPEN) {
                let mut fields = rest.splitn(3, SEPARATOR);
                let mut field = || fields.next().expect("a mark has three fields");
                pieces.push(Piece::Open { kind: field().into(), stand_in: field().into() });
                field()
            } else {
                pieces.push(Piece::Close);
                &marked[at + CLOSE.len_utf8()..]
            };
        }
        pieces.push(Piece::Text(marked.into()));
        Self(pieces)
    }

    /// The source, indented by its braces.
    pub fn text(&self) -> String {
        let flat: String = self.0.iter().filter_map(Piece::text).collect();
        let (mut text, mut depth) = (String::new(), 0);
        for line in flat.lines() {
            depth -= usize::from(line.starts_with('}'));
            text.extend([&"    ".repeat(depth), line, "\n"]);
            depth += usize::from(line.ends_with('{'));
        }
        text
    }

    /// Just past the end of the part that opens at `start`.
    fn end(&self, start: usize) -> usize {
        let mut depth = 0;
        let length = self.0[start..].iter().position(|piece| {
            match piece {
                Piece::Open { .. } => depth += 1,
                Piece::Close => depth -= 1,
                Piece::Text(_) => {}
            }
            depth == 0
        });
        start + length.expect("each part is closed") + 1
    }

    /// What may replace the part that opens at `start`, if one does.
    fn replacements(&self, start: usize) -> Vec<Vec<Piece>> {
        let Piece::Open { kind, stand_in } = &self.0[start] else { return Vec::new() };
        let mut found = vec![vec![Piece::Text(stand_in.clone())]];
        let (mut next, end) = (start + 1, self.end(start));
        while next < end {
            match &self.0[next] {
                Piece::Open { kind: inner, .. } if inner == kind && !kind.is_empty() => {
                    found.push(self.0[next..self.end(next)].to_vec());
                    next = self.end(next);
                }
                _ => next += 1,
            }
        }
        found
    }

    pub fn shrink(&self, mut fails: impl FnMut(&Self) -> bool) -> Self {
        let mut best = self.clone();
        loop {
            let (before, mut start) = (best.0.len(), 0);
            while start < best.0.len() {
                let candidates = best.replacements(start).into_iter();
                let smaller = candidates
                    .map(|pieces| Self([&best.0[..start], &pieces, &best.0[best.end(start)..]].concat()))
                    .find(&mut fails);
                match smaller {
                    Some(smaller) => best = smaller,
                    None => start += 1,
                }
            }
            if best.0.len() == before {
                return best;
            }
        }
    }
}
