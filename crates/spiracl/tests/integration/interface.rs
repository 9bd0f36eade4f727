//! Where arguments go. Every expected value is what clspv gives for the same source.

use spiracl::Compiler;
use spiracl::reflection::{ArgumentKind, Binding, Reflection};

fn reflect(flags: &str, source: &str) -> Reflection {
    Compiler::new(flags.parse().unwrap()).compile_str(source).unwrap().reflection()
}

fn kind(reflection: &Reflection, kernel: &str, ordinal: u32) -> ArgumentKind {
    reflection.kernel(kernel).unwrap().argument(ordinal).unwrap().kind
}

#[test]
fn a_sampler_that_is_only_passed_along_still_takes_a_set() {
    let source = "
        int ignore(sampler_t sampler) { return 1; }
        kernel void k(global int *out) {
            const sampler_t sampler = CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP;
            *out = VALUE;
        }";
    let set = |flags| kind(&reflect(flags, source), "k", 0);
    assert_eq!(set("-DVALUE=ignore(sampler)"), ArgumentKind::StorageBuffer(Binding { set: 1, binding: 0 }));
    assert_eq!(set("-DVALUE=1"), ArgumentKind::StorageBuffer(Binding { set: 0, binding: 0 }));
}

#[test]
fn kernels_with_wide_vectors_are_numbered_first_and_those_with_images_last() {
    let reflection = reflect(
        "-long-vector",
        "kernel void image(local short *x, global short *out, image2d_t unused) { *out = x[*out]; }
         kernel void plain(local int *x, global int *out) { *out = x[*out]; }
         kernel void wide(local long *x, global long *out, int8 v) { *out = x[v.s7]; }",
    );
    let kinds = ["wide", "plain", "image"].map(|kernel| kind(&reflection, kernel, 0));
    assert_eq!(
        kinds,
        [(3, 8), (4, 4), (5, 2)]
            .map(|(spec_id, element_size)| ArgumentKind::Workgroup { spec_id, element_size })
    );
}

#[test]
fn untyped_local_memory_is_counted_in_the_type_that_reaches_it() {
    let source = "kernel void k(local void *x, global int *out) { *out = ((local TYPE *)x)[*out]; }";
    for (flags, element_size) in [("-DTYPE=float", 4), ("-DTYPE=char", 1)] {
        assert_eq!(
            kind(&reflect(flags, source), "k", 0),
            ArgumentKind::Workgroup { spec_id: 3, element_size }
        );
    }
}

#[test]
fn pointers_to_arrays_are_spelt_as_clang_spells_them() {
    let reflection = reflect(
        "-cl-kernel-arg-info",
        "typedef int row[3];
         kernel void k(global const uchar (*a)[6], global volatile unsigned (*b)[2][3], global row *c) {}",
    );
    let name = |ordinal| {
        reflection.kernels[0].argument(ordinal).unwrap().info.clone().unwrap().declaration.unwrap().type_name
    };
    assert_eq!(
        [0, 1, 2].map(name),
        ["const __global uchar[6]*", "volatile __global unsigned int[2][3]*", "row*"]
    );
}
