//! Reflection holds a buffer's contents as a string of two hexadecimal digits a byte.

pub fn encode(data: &[u8]) -> String {
    let digit = |nibble: u8| char::from(b"0123456789abcdef"[usize::from(nibble)]);
    data.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]).collect()
}

pub fn decode(text: &[u8]) -> Option<Vec<u8>> {
    let nibble = |digit: &u8| char::from(*digit).to_digit(16);
    text.chunks(2).map(|pair| Some((nibble(pair.first()?)? << 4 | nibble(pair.get(1)?)?) as u8)).collect()
}

#[cfg(feature = "serde")]
pub fn serialize<S: serde::Serializer>(data: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&encode(data))
}
