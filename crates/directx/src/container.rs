//! The container that Direct3D 12 loads: a header with a digest, and five parts.

use crate::interface::Shader;
use crate::{Class, Resource, Shape};

const COMPUTE: u32 = 5;

/// `features` are the bits of the optional features that the shader needs.
pub(crate) fn build(bitcode: &[u8], shader: &Shader, features: u64) -> Vec<u8> {
    let no_signature = bytes(&[0, 8]);
    let parts = [
        (b"SFI0", features.to_le_bytes().to_vec()),
        (b"ISG1", no_signature.clone()),
        (b"OSG1", no_signature),
        (b"PSV0", pipeline_state(shader)),
        (b"DXIL", program(bitcode, shader)),
    ];
    let mut offsets = vec![32 + 4 * parts.len() as u32];
    parts.iter().for_each(|(_, part)| offsets.push(offsets[offsets.len() - 1] + 8 + part.len() as u32));
    let (version, size) = (1, offsets[parts.len()]);

    let mut container = [
        &b"DXBC"[..],
        &[0; 16],
        &bytes(&[version, size, parts.len() as u32]),
        &bytes(&offsets[..parts.len()]),
    ]
    .concat();
    for (name, part) in &parts {
        container.extend([&name[..], &bytes(&[part.len() as u32]), part].into_iter().flatten());
    }
    let digest = digest(&container[20..]);
    container[4..20].copy_from_slice(&bytes(&digest));
    container
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn program(bitcode: &[u8], shader: &Shader) -> Vec<u8> {
    let (minor, length) = (shader.model.minor(), bitcode.len() as u32);
    let header = [
        COMPUTE << 16 | 6 << 4 | minor,
        6 + length / 4,
        u32::from_le_bytes(*b"DXIL"),
        1 << 8 | minor,
        16,
        length,
    ];
    [&bytes(&header), bitcode].concat()
}

/// What the runtime checks a root signature against, in the layout of validator 1.7.
fn pipeline_state(shader: &Shader) -> Vec<u8> {
    let [x, y, z] = shader.description.group_size;
    let [fewest_lanes, most_lanes] = shader.wave_size.map_or([0, u32::MAX], |size| [size; 2]);
    let stage = [0, 0, 0, 0, fewest_lanes, most_lanes, COMPUTE, 0, 0, x, y, z];
    let resources = &shader.description.resources;
    let mut words = [&[size_of_val(&stage) as u32][..], &stage, &[resources.len() as u32]].concat();
    if !resources.is_empty() {
        words.push(24);
    }
    for wanted in [Class::Cbv, Class::Sampler, Class::Srv, Class::Uav] {
        for (&Resource { class, register, shape, .. }, usage) in resources.iter().zip(&shader.uses) {
            let is_raw = u32::from(shape == Shape::RawBuffer);
            let kind = match class {
                _ if class != wanted => continue,
                Class::Sampler => 1,
                Class::Cbv => 2,
                Class::Srv => 3 + is_raw,
                Class::Uav => 6 + is_raw,
            };
            words.extend([kind, 0, register, register, shape as u32, usage.has_wide_atomics.into()]);
        }
    }
    // A table of one empty string, and no semantic indices.
    words.extend([4, 0, 0]);
    bytes(&words)
}

/// MD5 with an ending of its own: the length opens the last block, and a function of it closes that block.
fn digest(data: &[u8]) -> [u32; 4] {
    let mut state = [0x6745_2301, 0xefcd_ab89, 0x98ba_dcfe, 0x1032_5476];
    let (blocks, rest) = data.as_chunks::<64>();
    md5::block_api::compress(&mut state, blocks);
    let mut ending = [[0; 64]; 2];
    let (ending, start) = if rest.len() < 56 { (&mut ending[..1], 4) } else { (&mut ending[..], 0) };
    ending[0][start..][..rest.len()].copy_from_slice(rest);
    ending[0][start + rest.len()] = 0x80;
    let (last, length) = (&mut ending[ending.len() - 1], data.len() as u32);
    last[..4].copy_from_slice(&(length << 3).to_le_bytes());
    last[60..].copy_from_slice(&(length << 1 | 1).to_le_bytes());
    md5::block_api::compress(&mut state, ending);
    state
}
