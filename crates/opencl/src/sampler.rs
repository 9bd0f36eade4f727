//! Samplers.

use crate::context::{Context, property_pairs};
use crate::error::{OrCode, Result, fail, require};
use crate::ffi::{In, Info, Kind, Ref};
use opencl_sys::*;
use spiracl::reflection::{Addressing, Filter, SamplerMask};

pub struct Sampler {
    pub context: Ref<Context>,
    pub mask: SamplerMask,
    addressing: cl_addressing_mode,
    filter: cl_filter_mode,
    properties: Vec<cl_sampler_properties>,
}

impl Kind for Sampler {
    const INVALID: cl_int = CL_INVALID_SAMPLER;
}

fn new(
    context: Ref<Context>,
    [normalized, addressing, filter]: [cl_uint; 3],
    properties: Vec<cl_sampler_properties>,
) -> Result<Ref<Sampler>> {
    context.require_images()?;
    require(normalized <= CL_TRUE, CL_INVALID_VALUE)?;
    let mask = SamplerMask::new(
        normalized == CL_TRUE,
        match addressing {
            CL_ADDRESS_NONE => Addressing::None,
            CL_ADDRESS_CLAMP_TO_EDGE => Addressing::ClampToEdge,
            CL_ADDRESS_CLAMP => Addressing::Clamp,
            CL_ADDRESS_REPEAT => Addressing::Repeat,
            CL_ADDRESS_MIRRORED_REPEAT => Addressing::MirroredRepeat,
            _ => return fail(CL_INVALID_VALUE),
        },
        match filter {
            CL_FILTER_NEAREST => Filter::Nearest,
            CL_FILTER_LINEAR => Filter::Linear,
            _ => return fail(CL_INVALID_VALUE),
        },
    );
    Ok(Ref::new(Sampler { context, mask, addressing, filter, properties }))
}

pub fn create(
    context: Ref<Context>,
    normalized: cl_bool,
    addressing: cl_addressing_mode,
    filter: cl_filter_mode,
) -> Result<Ref<Sampler>> {
    new(context, [normalized, addressing, filter], Vec::new())
}

pub fn create_with_properties(
    context: Ref<Context>,
    properties: In<cl_sampler_properties>,
) -> Result<Ref<Sampler>> {
    const NAMES: [cl_sampler_info; 3] =
        [CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE];
    let properties = properties.properties();
    let mut values = [CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST];
    for &[name, value] in property_pairs(&properties, CL_INVALID_VALUE)? {
        let index = NAMES.iter().position(|&known| u64::from(known) == name).or_code(CL_INVALID_VALUE)?;
        values[index] = value.try_into().ok().or_code(CL_INVALID_VALUE)?;
    }
    new(context, values, properties)
}

pub fn get_info(sampler: Ref<Sampler>, name: cl_sampler_info) -> Result<Info> {
    Ok(match name {
        CL_SAMPLER_REFERENCE_COUNT => sampler.references().into(),
        CL_SAMPLER_CONTEXT => (&sampler.context).into(),
        CL_SAMPLER_NORMALIZED_COORDS => sampler.mask.normalized().into(),
        CL_SAMPLER_ADDRESSING_MODE => sampler.addressing.into(),
        CL_SAMPLER_FILTER_MODE => sampler.filter.into(),
        CL_SAMPLER_PROPERTIES => (&sampler.properties).into(),
        _ => return fail(CL_INVALID_VALUE),
    })
}
