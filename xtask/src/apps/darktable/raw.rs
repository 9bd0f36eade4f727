//! A made-up photograph, as the smallest DNG file that darktable opens.

pub const WIDTH: u32 = 256;
pub const HEIGHT: u32 = 192;

/// The colour of each sensor cell in a 2 by 2 tile: red, green, green, blue.
const FILTER: [u8; 4] = [0, 1, 1, 2];
const HEADER_BYTES: u32 = 8;

/// Gradients, ripples and a disc with a sharp edge, between 0 and 1.
fn scene(x: f32, y: f32) -> [f32; 3] {
    let ripple = 0.05 * (40.0 * x).sin() * (25.0 * y).cos();
    let disc = if (x - 0.6).hypot(y - 0.4) < 0.2 { 0.3 } else { 0.0 };
    [0.3 * x + disc, 0.3 * y + 0.5 * disc, 0.2 - 0.2 * x * y].map(|value| 0.1 + value + ripple)
}

/// A TIFF field's type, count and bytes.
type Field = (u16, usize, Vec<u8>);

fn bytes(values: &[u8]) -> Field {
    (1, values.len(), values.into())
}

fn text(value: &str) -> Field {
    (2, value.len() + 1, [value.as_bytes(), &[0]].concat())
}

fn shorts(values: &[u16]) -> Field {
    (3, values.len(), values.iter().flat_map(|value| value.to_le_bytes()).collect())
}

fn long(value: u32) -> Field {
    (4, 1, value.to_le_bytes().into())
}

/// `kind` is 5 for unsigned fractions, and 10 for signed ones.
fn hundredths(kind: u16, values: &[i32]) -> Field {
    (kind, values.len(), values.iter().flat_map(|&value| [value, 100]).flat_map(i32::to_le_bytes).collect())
}

pub fn dng() -> Vec<u8> {
    let mut data = Vec::new();
    for (x, y) in (0..HEIGHT).flat_map(|y| (0..WIDTH).map(move |x| (x, y))) {
        let colour = scene(x as f32 / WIDTH as f32, y as f32 / HEIGHT as f32);
        let value = colour[usize::from(FILTER[(y % 2 * 2 + x % 2) as usize])];
        data.extend(((value * 65535.0) as u16).to_le_bytes());
    }
    let fields: [(u16, Field); 18] = [
        (254, long(0)), // NewSubfileType
        (256, long(WIDTH)),
        (257, long(HEIGHT)),
        (258, shorts(&[16])),           // BitsPerSample
        (259, shorts(&[1])),            // Compression: none
        (262, shorts(&[32803])),        // PhotometricInterpretation: a colour filter array
        (271, text("spiracl")),         // Make
        (272, text("scene")),           // Model
        (273, long(HEADER_BYTES)),      // StripOffsets
        (277, shorts(&[1])),            // SamplesPerPixel
        (278, long(HEIGHT)),            // RowsPerStrip
        (279, long(data.len() as u32)), // StripByteCounts
        (33421, shorts(&[2, 2])),       // CFARepeatPatternDim
        (33422, bytes(&FILTER)),
        (50706, bytes(&[1, 4, 0, 0])), // DNGVersion
        (50721, hundredths(10, &[204, -56, -34, -97, 188, 4, 1, -12, 102])), // ColorMatrix1
        (50728, hundredths(5, &[90, 100, 80])), // AsShotNeutral
        (50778, shorts(&[21])),        // CalibrationIlluminant1: D65
    ];
    let mut directory = Vec::from((fields.len() as u16).to_le_bytes());
    for (tag, (kind, count, mut value)) in fields {
        if value.len() > 4 {
            let offset = HEADER_BYTES + data.len() as u32;
            data.extend(std::mem::replace(&mut value, offset.to_le_bytes().into()));
        }
        value.resize(4, 0);
        directory.extend(
            [&tag.to_le_bytes()[..], &kind.to_le_bytes(), &(count as u32).to_le_bytes(), &value].concat(),
        );
    }
    let no_next_directory = [0; 4];
    [b"II*\0", &(HEADER_BYTES + data.len() as u32).to_le_bytes()[..], &data, &directory, &no_next_directory]
        .concat()
}
