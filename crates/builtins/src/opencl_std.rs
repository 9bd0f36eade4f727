//! The instruction of SPIR-V's `OpenCL.std` set that each builtin is.

use crate::{Class, Overload};

/// The set's names in order, from each of these numbers on.
const RUNS: [(u32, &str); 3] = [
    (
        0,
        "acos acosh acospi asin asinh asinpi atan atan2 atanh atanpi atan2pi cbrt ceil copysign cos cosh cospi \
         erfc erf exp exp2 exp10 expm1 fabs fdim floor fma fmax fmin fmod fract frexp hypot ilogb ldexp lgamma \
         lgamma_r log log2 log10 log1p logb mad maxmag minmag modf nan nextafter pow pown powr remainder remquo \
         rint rootn round rsqrt sin sincos sinh sinpi sqrt tan tanh tanpi tgamma trunc half_cos half_divide \
         half_exp half_exp2 half_exp10 half_log half_log2 half_log10 half_powr half_recip half_rsqrt half_sin \
         half_sqrt half_tan native_cos native_divide native_exp native_exp2 native_exp10 native_log native_log2 \
         native_log10 native_powr native_recip native_rsqrt native_sin native_sqrt native_tan clamp degrees max \
         min mix radians step smoothstep sign cross distance length normalize fast_distance fast_length \
         fast_normalize",
    ),
    (
        141,
        "s_abs s_abs_diff s_add_sat u_add_sat s_hadd u_hadd s_rhadd u_rhadd s_clamp u_clamp clz ctz s_mad_hi \
         u_mad_sat s_mad_sat s_max u_max s_min u_min s_mul_hi rotate s_sub_sat u_sub_sat u_upsample s_upsample \
         popcount s_mad24 u_mad24 s_mul24 u_mul24",
    ),
    (201, "u_abs u_abs_diff u_mul_hi u_mad_hi"),
];

impl Overload {
    /// The number of the `OpenCL.std` instruction that takes the same arguments, once scalars that stand for
    /// vectors are widened.
    pub fn opencl_std(self) -> Option<u32> {
        let (runs, sign) = match self.class() {
            Class::Math | Class::Common | Class::Geometric => (&RUNS[..1], ""),
            Class::Integer => (&RUNS[1..], if self.scalar().is_signed() { "s_" } else { "u_" }),
            _ => return None,
        };
        let stem = self.stem();
        let mut numbered = runs.iter().flat_map(|&(first, names)| (first..).zip(names.split(' ')));
        numbered.find(|(_, name)| name.strip_prefix(sign).unwrap_or(name) == stem).map(|(number, _)| number)
    }
}
