//! The text of one file, after the first two phases of C's translation.
//!
//! One pass, in place, drops the byte-order mark, turns every line ending into `\n`, replaces trigraphs and
//! joins lines that end in a backslash. The lexer then needs no slow path. Where lines were joined is recorded,
//! so that positions still refer to the lines that the user sees.

use std::sync::OnceLock;

/// A named text, cleaned for the lexer.
#[derive(Debug)]
pub struct SourceFile {
    name: String,
    text: Vec<u8>,
    /// Offsets at which a line began before it was joined to the one above.
    joins: Vec<u32>,
    line_starts: OnceLock<Vec<u32>>,
    is_binary: bool,
}

impl SourceFile {
    /// Cleans `text`, which may be in any encoding that extends ASCII.
    pub fn new(name: impl Into<String>, mut text: Vec<u8>) -> Self {
        let joins = clean(&mut text);
        Self { name: name.into(), text, joins, line_starts: OnceLock::new(), is_binary: false }
    }

    /// A text that is not C, and stays as it is.
    pub fn verbatim(name: impl Into<String>, text: Vec<u8>) -> Self {
        Self { text, ..Self::new(name, Vec::new()) }
    }

    /// A file that has one location, at line 0 and column 0.
    pub fn binary(name: impl Into<String>) -> Self {
        Self { is_binary: true, ..Self::new(name, Vec::new()) }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    #[inline]
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let mut starts = vec![0];
            starts.extend(memchr::memchr_iter(b'\n', &self.text).map(|at| at as u32 + 1));
            starts.extend(&self.joins);
            // Two sorted runs, which the stable sort merges in linear time.
            starts.sort();
            starts
        })
    }

    /// The line and the column, in bytes, of an offset. Both count from 1.
    pub(crate) fn line_and_column(&self, offset: u32) -> (u32, u32) {
        if self.is_binary {
            return (0, 0);
        }
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start <= offset);
        (line as u32, offset - starts[line - 1] + 1)
    }

    /// A line without its ending.
    pub(crate) fn line(&self, line: u32) -> &[u8] {
        let starts = self.line_starts();
        let end = starts.get(line as usize).map_or(self.text.len(), |&end| end as usize);
        let text = &self.text[starts[line as usize - 1] as usize..end];
        text.strip_suffix(b"\n").unwrap_or(text)
    }
}

/// Returns the offsets of the joins.
fn clean(text: &mut Vec<u8>) -> Vec<u32> {
    // Hosts often count a C string's terminator in its length.
    while text.last() == Some(&0) {
        text.pop();
    }
    let mut joins = Vec::new();
    // `text[..written]` is finished, and `text[kept..search]` is yet to be moved down to it.
    let mut written = 0;
    let mut kept = if text.starts_with(b"\xef\xbb\xbf") { 3 } else { 0 };
    let mut search = kept;
    while let Some(found) = memchr::memchr3(b'\\', b'\r', b'?', &text[search..]) {
        let at = search + found;
        let Some((length, replacement)) = rewrite(&text[at..]) else {
            search = at + 1;
            continue;
        };
        if kept != written {
            text.copy_within(kept..at, written);
        }
        written += at - kept;
        match replacement {
            Some(byte) => {
                text[written] = byte;
                written += 1;
            }
            None => joins.push(written as u32),
        }
        kept = at + length;
        search = kept;
    }
    text.drain(written..kept);
    joins
}

/// How many bytes at the start of `text` give way to what: to one byte, or to none where lines are joined.
fn rewrite(text: &[u8]) -> Option<(usize, Option<u8>)> {
    let (length, byte) = match *text {
        [b'\r', ..] => return Some((line_ending(text)?, Some(b'\n'))),
        [b'?', b'?', third, ..] => (3, b"#\\^[]|{}~"[b"=/'()!<>-".iter().position(|&byte| byte == third)?]),
        [b'\\', ..] => (1, b'\\'),
        _ => return None,
    };
    if byte == b'\\' {
        let blanks = text[length..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        if let Some(ending) = line_ending(&text[length + blanks..]) {
            return Some((length + blanks + ending, None));
        }
    }
    (length == 3).then_some((length, Some(byte)))
}

fn line_ending(text: &[u8]) -> Option<usize> {
    match text {
        [b'\r', b'\n', ..] => Some(2),
        [b'\r' | b'\n', ..] => Some(1),
        [] => Some(0),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cleaning_keeps_the_lines_that_the_user_sees() {
        let file = SourceFile::new("a.cl", b"\xef\xbb\xbfab\\ \r\ncd\r\n??=e ??/\nf ? '\\n'\rg\0".to_vec());
        assert_eq!(file.text(), b"abcd\n#e f ? '\\n'\ng");
        assert_eq!(file.line_and_column(1), (1, 2));
        assert_eq!(file.line_and_column(2), (2, 1));
        assert_eq!(file.line_and_column(8), (4, 1));
        assert_eq!([file.line(1), file.line(2), file.line(5)], [&b"ab"[..], b"cd", b"g"]);
    }
}
