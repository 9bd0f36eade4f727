//! What a GPU's driver is promised or asked for. lavapipe gives the right values without, so these read the module.

use crate::workspace::Workspace;

/// The disassembly of a valid module.
fn module(flags: &str, source: &str) -> String {
    let folder = Workspace::new(&[("k.cl", source)]);
    folder.succeed(&format!("k.cl -o k.spv -cl-std=CL2.0 -spv-version=1.3 {flags}"));
    folder.judge("spirv-val", &["--target-env", "vulkan1.1", "k.spv"]);
    folder.judge("spirv-dis", &["k.spv"])
}

#[test]
fn only_a_module_with_sub_groups_asks_to_reconverge() {
    let asks = |flags, value| {
        let source = format!(
            "kernel void k(global int *data) {{
                int sum = 0;
                for (int i = 0; i < data[get_local_id(0)]; i++) sum += data[i];
                data[get_local_id(0)] = {value};
            }}"
        );
        module(flags, &source).contains("MaximallyReconvergesKHR")
    };
    assert!(asks("-maximal-reconvergence", "sub_group_reduce_add(sum)"));
    assert!(!asks("-maximal-reconvergence", "sum"));
    assert!(!asks("", "sub_group_reduce_add(sum)"));
}

#[test]
fn an_atomic_that_becomes_a_loop_keeps_its_order() {
    let source = "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
        #pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
        kernel void k(global int *out) {
            local struct { atomic_long total; atomic_int flag; } shared;
            atomic_fetch_add_explicit(&shared.total, 1, memory_order_relaxed);
            *out = atomic_exchange_explicit(&shared.flag, 1, memory_order_acq_rel);
        }";
    let text = module("", source);
    let swap = text.lines().find(|line| line.contains("OpAtomicCompareExchange")).unwrap();
    // AcquireRelease and WorkgroupMemory if it succeeds, and nothing if it fails.
    assert!(swap.contains("%uint_264 %uint_0"), "{swap}");
}
