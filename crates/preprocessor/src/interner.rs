//! The table of spellings.
//!
//! An open-addressed hash table over one string. Each entry holds the first and last eight bytes of its
//! spelling, so nearly every comparison is of two words and a length. The table of keywords is built at compile
//! time, and a new interner only copies it.

use crate::symbol::{KNOWN, KNOWN_TEXT, Symbol};

const INITIAL_SLOTS: usize = 2048;
const VACANT: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Entry {
    ends: [u64; 2],
    start: u32,
    length: u32,
}

/// Maps spellings to [`Symbol`]s and back.
#[derive(Clone, Debug)]
pub struct Interner {
    text: String,
    entries: Vec<Entry>,
    /// A power of two of symbols, at most a quarter of them in use, so that few names need a second probe.
    slots: Vec<u32>,
}

/// Two words that, with its length, determine a spelling of up to 16 bytes.
#[inline(always)]
const fn ends(bytes: &[u8]) -> [u64; 2] {
    if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        [u64::from_le_bytes(*first), u64::from_le_bytes(*last)]
    } else if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        [u32::from_le_bytes(*first) as u64, u32::from_le_bytes(*last) as u64]
    } else if let (Some(first), Some(last)) = (bytes.first(), bytes.last()) {
        [*first as u64 | (bytes[bytes.len() / 2] as u64) << 8, *last as u64]
    } else {
        [0, 0]
    }
}

#[inline(always)]
const fn mix(a: u64, b: u64) -> u64 {
    let product = (a ^ 0x9e37_79b9_7f4a_7c15) as u128 * (b ^ 0xc2b2_ae3d_a7d4_eb4f) as u128;
    product as u64 ^ (product >> 64) as u64
}

#[inline(always)]
const fn hash(bytes: &[u8]) -> usize {
    let [mut state, last] = ends(bytes);
    let mut rest = bytes;
    while rest.len() > 16 {
        rest = rest.split_at(8).1;
        state = mix(state, ends(rest)[0]);
    }
    mix(state, last) as usize
}

static INITIAL: ([Entry; KNOWN.len()], [u32; INITIAL_SLOTS]) = {
    let mut entries = [Entry { ends: [0, 0], start: 0, length: 0 }; KNOWN.len()];
    let mut slots = [VACANT; INITIAL_SLOTS];
    let (mut symbol, mut start) = (0, 0);
    while symbol < KNOWN.len() {
        let bytes = KNOWN[symbol].as_bytes();
        entries[symbol] = Entry { ends: ends(bytes), start, length: bytes.len() as u32 };
        place(&mut slots, bytes, symbol as u32);
        start += bytes.len() as u32;
        symbol += 1;
    }
    (entries, slots)
};

const fn place(slots: &mut [u32], bytes: &[u8], symbol: u32) {
    let mask = slots.len() - 1;
    let mut slot = hash(bytes) & mask;
    while slots[slot] != VACANT {
        slot = (slot + 1) & mask;
    }
    slots[slot] = symbol;
}

impl Default for Interner {
    fn default() -> Self {
        Self::new()
    }
}

impl Interner {
    pub fn new() -> Self {
        Self { text: KNOWN_TEXT.to_owned(), entries: INITIAL.0.to_vec(), slots: INITIAL.1.to_vec() }
    }

    pub fn intern(&mut self, text: &str) -> Symbol {
        self.intern_bytes(text.as_bytes())
    }

    /// The symbol of a spelling, if it has been interned.
    pub fn get(&self, text: &str) -> Option<Symbol> {
        self.find(text.as_bytes()).ok()
    }

    #[inline]
    pub fn resolve(&self, symbol: Symbol) -> &str {
        let entry = &self.entries[symbol.index()];
        &self.text[entry.start as usize..][..entry.length as usize]
    }

    /// One more than the greatest [`Symbol::index`].
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// Bytes that are not UTF-8 become octal escapes, which in a literal stand for the same bytes.
    #[inline(always)]
    pub(crate) fn intern_bytes(&mut self, bytes: &[u8]) -> Symbol {
        self.find(bytes).unwrap_or_else(|slot| self.insert(bytes, slot))
    }

    /// The symbol, or the vacant slot in which it belongs.
    #[inline(always)]
    fn find(&self, bytes: &[u8]) -> Result<Symbol, usize> {
        let ends = ends(bytes);
        let mask = self.slots.len() - 1;
        let mut slot = hash(bytes) & mask;
        loop {
            let symbol = self.slots[slot];
            let Some(entry) = self.entries.get(symbol as usize) else { return Err(slot) };
            if entry.ends == ends
                && entry.length as usize == bytes.len()
                && (bytes.len() <= 16 || self.text.as_bytes()[entry.start as usize..].starts_with(bytes))
            {
                return Ok(Symbol(symbol));
            }
            slot = (slot + 1) & mask;
        }
    }

    #[inline(never)]
    fn insert(&mut self, bytes: &[u8], slot: usize) -> Symbol {
        let Ok(text) = str::from_utf8(bytes) else { return self.intern(&escape_invalid(bytes)) };
        let symbol = self.entries.len() as u32;
        self.entries.push(Entry {
            ends: ends(bytes),
            start: self.text.len() as u32,
            length: text.len() as u32,
        });
        self.text.push_str(text);
        self.slots[slot] = symbol;
        if self.entries.len() * 4 > self.slots.len() {
            let mut slots = vec![VACANT; self.slots.len() * 4];
            for symbol in 0..=symbol {
                place(&mut slots, self.resolve(Symbol(symbol)).as_bytes(), symbol);
            }
            self.slots = slots;
        }
        Symbol(symbol)
    }
}

#[cold]
fn escape_invalid(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|byte| format!("\\{byte:o}")));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kw;

    #[test]
    fn symbols_survive_growth() {
        let mut interner = Interner::new();
        let names: Vec<String> = (0..5000).map(|n| format!("{0}{n}{0}", "x".repeat(n % 13))).collect();
        let symbols: Vec<Symbol> = names.iter().map(|name| interner.intern(name)).collect();
        for (name, symbol) in names.iter().zip(symbols) {
            assert_eq!((interner.resolve(symbol), interner.get(name)), (name.as_str(), Some(symbol)));
        }
        assert_eq!([interner.intern(""), interner.intern("__kernel")], [Symbol::EMPTY, kw::__KERNEL]);
        assert!(kw::AUTO.is_keyword() && !kw::UNROLL.is_keyword() && !Symbol::EMPTY.is_keyword());
    }
}
