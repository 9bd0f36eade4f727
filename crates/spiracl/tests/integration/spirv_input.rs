//! SPIR-V that no compiler of OpenCL C writes, assembled by spirv-as and run. The kernel tests cover the rest.

use spiracl::{Compiler, Options, Source};

use crate::spirv_kernel::Kernel;
use crate::workspace::Workspace;

const ARITHMETIC: Kernel = Kernel {
    annotations: "
        OpDecorate %up FPRoundingMode RTP
        OpDecorate %group SaturatedConversion
        %group = OpDecorationGroup
        OpGroupDecorate %group %clamped %narrow
        OpDecorate %down FPRoundingMode RTN",
    declarations: "%pair = OpTypeStruct %uint %uint
        %float8 = OpTypeVector %float 8
        %float4 = OpTypeVector %float 4
        %bool4 = OpTypeVector %bool 4",
    body: "
        %a = OpSMod %uint %v7 %vm3 => -2
        %b = OpSMod %uint %vm7 %v3 => 2
        %c = OpSMod %uint %vm6 %v3 => 0
        %d = OpSRem %uint %vm7 %v3 => -1
        %e = OpFMod %float %fm7 %f3 => 2.0
        %g = OpFMod %float %f7 %fm3 => -2.0
        %h = OpFRem %float %fm7 %f3 => -1.0
        %carry = OpIAddCarry %pair %vm1 %v3
        %carry_low = OpCompositeExtract %uint %carry 0 => 2
        %carry_high = OpCompositeExtract %uint %carry 1 => 1
        %borrow = OpISubBorrow %pair %v3 %v7
        %borrow_high = OpCompositeExtract %uint %borrow 1 => 1
        %signed = OpSMulExtended %pair %vm1 %v3
        %signed_high = OpCompositeExtract %uint %signed 1 => -1
        %unsigned = OpUMulExtended %pair %vm1 %v3
        %unsigned_high = OpCompositeExtract %uint %unsigned 1 => 2
        %short_count = OpUConvert %uchar %v3
        %shifted = OpShiftLeftLogical %uint %v7 %short_count => 56
        %reversed = OpBitReverse %uint %v3 => 3221225472
        %bits = OpBitCount %uchar %vm7
        %wide_bits = OpUConvert %uint %bits => 30
        %field = OpBitFieldSExtract %uint %v56 %short_count %v3 => -1
        %inserted = OpBitFieldInsert %uint %v7 %v3 %c4 %c2 => 55
        %up = OpConvertFToS %uint %f1_25 => 2
        %down = OpConvertUToF %float %vm1 => 4294967040.0
        %clamped = OpConvertFToU %uint %fm7 => 0
        %narrow = OpSConvert %uchar %v300
        %widened = OpSConvert %uint %narrow => 127
        %positive = OpSatConvertSToU %uint %vm7 => 0
        %packed = OpSUDot %uint %vm1 %v515 PackedVectorFormat4x8Bit => -5
        %saturated = OpUDotAccSat %uint %v515 %v515 %vm7 PackedVectorFormat4x8Bit => -1
        %four = OpCompositeConstruct %float4 %f3 %f7 %fm3 %f1_25
        %eight = OpCompositeConstruct %float8 %four %four
        %scaled = OpVectorTimesScalar %float8 %eight %f3
        %dot = OpDot %float %eight %scaled => 411.375
        %negative = OpSignBitSet %bool4 %four
        %any = OpAny %bool %negative => true
        %all = OpAll %bool %negative => false
        %differ = OpLogicalNotEqual %bool %any %all => true
        %common = OpExtInst %float %std fmax_common %f3 %f7 => 7.0
        %smaller = OpExtInst %uint %std u_min %vm1 %v3 => 3
        %brain = OpConvertFToBF16INTEL %ushort %f1_01
        %rounded = OpConvertBF16ToFINTEL %float %brain => 1.0078125",
    functions: "",
    items: 1,
};

#[test]
fn arithmetic_and_conversions() {
    ARITHMETIC.check("");
}

#[test]
fn composites_and_memory() {
    let annotations = "OpDecorate %tight CPacked\nOpDecorate %copy FuncParamAttr ByVal";
    let declarations = "
        %array = OpTypeArray %uint2 %c2
        %loose = OpTypeStruct %uchar %array
        %tight = OpTypeStruct %uchar %array
        %private_tight = OpTypePointer Function %tight
        %private_loose = OpTypePointer Function %loose
        %private_uchar = OpTypePointer Function %uchar
        OpTypeForwardPointer %link CrossWorkgroup
        %node = OpTypeStruct %link %uint
        %link = OpTypePointer CrossWorkgroup %node
        %global_link = OpTypePointer CrossWorkgroup %link
        %no_link = OpConstantNull %link
        %tail_value = OpConstantComposite %node %no_link %c9
        %tail = OpVariable %link CrossWorkgroup %tail_value
        %head_value = OpSpecConstantComposite %node %tail %c8
        %head = OpVariable %link CrossWorkgroup %head_value
        %untyped = OpTypeUntypedPointerKHR Function
        %blank = OpConstantNull %loose
        %changer = OpTypeFunction %loose %private_loose";
    let body = "
        %first = OpCompositeInsert %loose %v5 %blank 1 1 0
        %chosen = OpSelect %loose %is_last %first %blank
        %five = OpCompositeExtract %uint %chosen 1 1 0 => 5
        %moved = OpCopyLogical %tight %chosen
        %in_tight = OpVariable %private_tight Function
        %in_loose = OpVariable %private_loose Function %blank
        OpStore %in_tight %moved
        %tight_size = OpSizeOf %uint %in_tight => 17
        %loose_size = OpSizeOf %uint %in_loose => 24
        %odd = OpAccessChain %private_uint %in_tight %c1 %v1 %c0
        %unaligned = OpLoad %uint %odd => 5
        %bytes = OpBitcast %private_uchar %in_tight
        %ninth = OpPtrAccessChain %private_uchar %bytes %v9
        %member = OpAccessChain %private_uint %in_loose %c1 %c0 %c1
        OpCopyMemorySized %member %ninth %v4 Aligned 4 Aligned 1
        %copied = OpLoad %uint %member => 5
        %later = OpUntypedAccessChainKHR %untyped %loose %in_loose %c1 %v1 %c1
        OpStore %later %v6
        %typed = OpBitcast %private_uint %later
        %distance = OpPtrDiff %uint %member %typed => -2
        %returned = OpFunctionCall %loose %change %in_loose
        %changed = OpCompositeExtract %uint %returned 1 1 1 => 7
        %unchanged = OpLoad %uint %typed => 6
        %two = OpCompositeExtract %uint2 %returned 1 1
        %four = OpVectorShuffle %uint4 %two %two 1 0xffffffff 3 0
        %mixed = OpVectorShuffle %uint2 %two %four 4 0
        %replaced = OpVectorInsertDynamic %uint2 %mixed %v9 %v1
        %lane = OpVectorExtractDynamic %uint %replaced %v0 => 7
        %next_field = OpAccessChain %global_link %head %c0
        %next = OpLoad %link %next_field
        %address = OpBitcast %uint2 %next
        %again = OpBitcast %link %address
        %number_field = OpAccessChain %global_uint %again %c1
        %number = OpLoad %uint %number_field => 9
        %same = OpPtrEqual %bool %next %tail => true";
    let functions = "
        %change = OpFunction %loose DontInline %changer
        %copy = OpFunctionParameter %private_loose
        %start = OpLabel
        %place = OpAccessChain %private_uint %copy %c1 %c1 %c1
        OpStore %place %c7
        %whole = OpLoad %loose %copy
        OpReturnValue %whole
        OpFunctionEnd";
    Kernel { annotations, declarations, body, functions, items: 1 }.check("");
}

#[test]
fn specialization_constants_reach_array_lengths_and_initialisers() {
    let kernel = |body| Kernel {
        annotations: "OpDecorate %length SpecId 1\nOpDecorate %flag SpecId 2\nOpDecorate %scale SpecId 7",
        declarations: "
            %length = OpSpecConstant %uint 2
            %flag = OpSpecConstantFalse %bool
            %scale = OpSpecConstant %float 1.5
            %doubled = OpSpecConstantOp %uint IMul %length %c2
            %both = OpSpecConstantComposite %uint2 %length %doubled
            %second = OpSpecConstantOp %uint CompositeExtract %both 1
            %chosen = OpSpecConstantOp %uint Select %flag %second %length
            %squared = OpSpecConstantOp %float FMul %scale %scale
            %array = OpTypeArray %uint %chosen
            %private_array = OpTypePointer Function %array
            %constant_float = OpTypePointer UniformConstant %float
            %table = OpVariable %constant_float UniformConstant %squared",
        body,
        ..Kernel::default()
    };
    kernel("%a = OpVariable %private_array Function\n%size = OpSizeOf %uint %a => 8\n%x = OpLoad %float %table => 2.25")
        .check("");
    let set = kernel(
        "%a = OpVariable %private_array Function\n%size = OpSizeOf %uint %a => 40\n%x = OpLoad %float %table => 9.0",
    );
    set.check("-spec-constant 1=5 -spec-constant 2=true -spec-constant 7=-3");
    let message = set.assemble().fail("k.spv -spec-constant 1=2.5");
    assert!(message.contains(r#""2.5" is no value for the specialization constant 1"#), "{message}");
}

#[test]
fn groups_atomics_and_built_in_variables() {
    let annotations =
        "OpDecorate %sizes BuiltIn WorkgroupSize\nOpDecorate %lane_id BuiltIn SubgroupLocalInvocationId";
    let declarations = "
        %ulong3 = OpTypeVector %ulong 3
        %input_ulong3 = OpTypePointer Input %ulong3
        %input_uint = OpTypePointer Input %uint
        %sizes = OpVariable %input_ulong3 Input
        %lane_id = OpVariable %input_uint Input
        %local_uint = OpTypePointer Workgroup %uint
        %shared = OpVariable %local_uint Workgroup";
    let body = "
        %axis = OpInBoundsAccessChain %input_ulong %sizes %v0
        %wide_size = OpLoad %ulong %axis
        %size = OpUConvert %uint %wide_size => 4
        %lane = OpLoad %uint %lane_id => 3
        OpAtomicStore %shared %c2 %c0 %v10
        OpControlBarrier %c2 %c2 %c272
        %added = OpAtomicIAdd %uint %shared %v2 %v272 %id
        OpControlBarrier %v2 %c2 %c272
        %kept = OpAtomicCompareExchange %uint %shared %c2 %c0 %c0 %v1 %v99 => 16
        OpControlBarrier %c2 %c2 %c272
        %low = OpAtomicSMin %uint %shared %c2 %c0 %vm4
        OpControlBarrier %c2 %c2 %c272
        %least = OpAtomicLoad %uint %shared %c2 %c2 => -4
        %sum = OpGroupIAdd %uint %c2 ExclusiveScan %id => 3
        %late_sum = OpGroupIAdd %uint %v3 Reduce %id => 6
        %backwards = OpISub %uint %c1 %id
        %byte = OpUConvert %uchar %backwards
        %bytes = OpCompositeConstruct %uchar4 %byte %byte %byte %byte
        %minima = OpGroupSMin %uchar4 %c2 ExclusiveScan %bytes
        %first_minima = OpGroupBroadcast %uchar4 %c2 %minima %c0
        %identity = OpBitcast %uint %first_minima => 2139062143
        %minimum = OpBitcast %uint %minima => -1
        %parity = OpGroupLogicalXorKHR %bool %c2 Reduce %is_last => true
        %every = OpGroupLogicalAndKHR %bool %c2 Reduce %is_last => false
        %next = OpIAdd %uint %id %c2
        %product = OpGroupIMulKHR %uint %c2 Reduce %next => 120
        %power = OpGroupFMulKHR %float %c2 ExclusiveScan %f3 => 27.0
        %common = OpGroupBitwiseAndKHR %uint %c2 ExclusiveScan %v6 => 6
        %either = OpGroupBitwiseOrKHR %uint %c2 InclusiveScan %next => 7
        %pair = OpCompositeConstruct %uint2 %id %backwards
        %long = OpBitcast %ulong %pair
        %odd = OpGroupBitwiseXorKHR %ulong %c2 ExclusiveScan %long
        %odd_pair = OpBitcast %uint2 %odd
        %odd_high = OpCompositeExtract %uint %odd_pair 1 => -2
        %some = OpGroupAny %bool %c2 %is_last => true
        %votes = OpGroupNonUniformBallot %uint4 %c3 %is_last
        %voter = OpGroupNonUniformBallotFindLSB %uint %c3 %votes => 3
        %pairs = OpGroupNonUniformIAdd %uint %c3 ClusteredReduce %id %c2 => 5
        %other = OpGroupNonUniformShuffleXor %bool %c3 %is_last %c1 => false
        %equal = OpGroupNonUniformAllEqual %bool %c3 %bytes => false
        %previous = OpSubgroupShuffleUpINTEL %uint %v99 %id %c2 => 1
        %before = OpSubgroupShuffleDownINTEL %uint %id %v99 %c0 => 3";
    Kernel { annotations, declarations, body, functions: "", items: 4 }.check("");
}

#[test]
fn blocks_out_of_order_a_loop_with_two_entries_and_a_wide_switch() {
    let body = "
        %wide = OpUConvert %ulong %v1
        OpSwitch %wide %odd 4294967297 %odd 1 %even
        %unreached = OpLabel
        %ghost = OpIAdd %uint %m %n
        OpBranch %even
        %late = OpLabel
        %doubled = OpIAdd %uint %m_next %m_next
        OpBranch %end
        %even = OpLabel
        %n = OpPhi %uint %c0 %entry %ghost %unreached %m_next %odd
        %n_next = OpIAdd %uint %n %c10
        OpBranch %odd
        %odd = OpLabel
        %m = OpPhi %uint %c5 %entry %n_next %even
        %m_next = OpIAdd %uint %m %c1
        %goes_on = OpULessThan %bool %m_next %v30
        OpBranchConditional %goes_on %even %late 7 1
        %end = OpLabel
        %result = OpCopyObject %uint %doubled => 66";
    Kernel { body, ..Kernel::default() }.check("");
}

#[test]
fn a_fault_is_named() {
    let fails =
        |declarations, body| Kernel { declarations, body, ..Kernel::default() }.assemble().fail("k.spv");
    for (message, expected) in [
        (fails("", "%x = OpDPdx %float %f1"), "OpDPdx at word"),
        (fails("%queue = OpTypeQueue", ""), "OpTypeQueue at word"),
        (fails("", "%x = OpIAdd %uint %y %y\n%y = OpCopyObject %uint %c1"), "is not defined before its use"),
        (fails("", "%x = OpIAdd %uint %v1 %f1"), "in 'k'"),
        (fails("", "%x = OpExtInst %float %std sin %v1"), "OpenCL.std's sin is not supported"),
        (fails("", "%x = OpGroupIAdd %uint %c4 Reduce %v1"), "OpGroupIAdd is not supported"),
        (fails("%a = OpTypeArray %uint4 %cm1\n%b = OpTypeArray %a %cm1", ""), "the array is too large"),
    ] {
        assert!(message.contains(expected), "{expected} is not in {message}");
    }
    let folder = Workspace::new(&[("k.cl", "kernel void k() {}")]);
    folder.succeed("k.cl -o vulkan.spv");
    assert!(folder.fail("vulkan.spv").contains("only OpenCL's SPIR-V can be compiled"));
}

#[test]
fn a_damaged_module_is_an_error_or_another_program() {
    let module = ARITHMETIC.assemble().read("k.spv");
    let compiler = Compiler::new("--target spir".parse::<Options>().unwrap());
    let compile = |bytes: Vec<u8>| {
        compiler.emit(vec![Source::new("k.spv", bytes)], spiracl::options::Format::LlvmBitcode)
    };
    let swapped = module.as_chunks::<4>().0.iter().flat_map(|word| word.iter().rev().copied()).collect();
    assert_eq!(compile(swapped).unwrap().bytes, compile(module.clone()).unwrap().bytes);
    // What comes before the entry point is an empty module.
    for length in (128..module.len()).step_by(13) {
        assert!(compile(module[..length].to_vec()).is_err(), "cut at {length}");
    }
    let changed = (20..module.len()).step_by(4).map(|at| {
        let mut damaged = module.clone();
        damaged[at] ^= 1 << (at / 4 % 3);
        compile(damaged).is_err()
    });
    assert!(changed.filter(|&is_refused| is_refused).count() > module.len() / 16);
}

#[test]
fn integer_texels_take_their_sign_from_the_image() {
    let image = |ty| {
        format!(
            "image_type 2d image_width 1 image_height 1 image_channel_order RGBA image_channel_data_type {ty}"
        )
    };
    let (signed, unsigned) = (image("SIGNED_INT8"), image("UNSIGNED_INT8"));
    let case = format!(
        "/*!\n[config]\nkernel_name: k\n\
         [test]\narg_in: 0 image uchar4 200 1 2 3 {unsigned}\narg_out: 1 image uchar4 201 2 3 4 {unsigned}\n\
         [test]\narg_in: 0 image char4 -9 1 2 3 {signed}\narg_out: 1 image char4 -8 2 3 4 {signed}\n!*/\n\
         kernel void k(image2d_t from, write_only image2d_t to) {{ write_imageui(to, 0, read_imageui(from, 0) + 1); }}"
    );
    let folder = Workspace::new(&[("k.cl", &case)]);
    folder.succeed("k.cl --target opencl -o k.spv");
    let said = folder.succeed("test --validate k.cl --program k.spv");
    assert!(String::from_utf8_lossy(&said).contains("2 passed, 0 failed"));
}

#[test]
fn llvm_ir_may_call_the_instructions_by_name() {
    let text = r#"
        target triple = "spir64-unknown-unknown"
        @__spirv_BuiltInGlobalSize = external addrspace(1) constant <3 x i64>
        declare spir_func i64 @_Z33__spirv_BuiltInGlobalInvocationIdi(i32)
        declare spir_func i32 @_Z17__spirv_ocl_u_maxjj(i32, i32)
        declare spir_func <2 x i32> @_Z25__spirv_ocl_vloadn_Ruint2mPU3AS4Kji(i64, ptr addrspace(4), i32)
        declare spir_func i32 @_Z18__spirv_AtomicIAddPU3AS1iN5__spv5Scope4FlagENS1_19MemorySemanticsMask4FlagEi(ptr addrspace(1), i32, i32, i32)
        define spir_kernel void @k(ptr addrspace(1) %out) {
          %id = call spir_func i64 @_Z33__spirv_BuiltInGlobalInvocationIdi(i32 0)
          %rows = load i32, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @__spirv_BuiltInGlobalSize, i64 8)
          %generic = addrspacecast ptr addrspace(1) %out to ptr addrspace(4)
          %pair = call spir_func <2 x i32> @_Z25__spirv_ocl_vloadn_Ruint2mPU3AS4Kji(i64 1, ptr addrspace(4) %generic, i32 2)
          %given = extractelement <2 x i32> %pair, i64 %id
          %larger = call spir_func i32 @_Z17__spirv_ocl_u_maxjj(i32 %given, i32 %rows)
          %old = call spir_func i32 @_Z18__spirv_AtomicIAddPU3AS1iN5__spv5Scope4FlagENS1_19MemorySemanticsMask4FlagEi(ptr addrspace(1) %out, i32 1, i32 896, i32 %larger)
          ret void
        }"#;
    let case = "/*!\n[config]\ndimensions: 2\nglobal_size: 2 3 0\n[test]\nkernel_name: k\n\
                arg_in: 0 buffer int[4] 0 0 1 -10\narg_out: 0 buffer int[4] -21 0 1 -10\n!*/";
    let said = Workspace::new(&[("k.ll", text), ("k.cl", case)]).succeed("test k.cl --program k.ll");
    assert!(String::from_utf8_lossy(&said).contains("1 passed, 0 failed"));
}

#[test]
fn what_the_translator_makes_of_cpp() {
    let text = r#"
        OpCapability Addresses
        OpMemoryModel Physical64 OpenCL
        OpEntryPoint Kernel %k "k"
        OpEntryPoint Kernel %k "twin"
        OpDecorate %printf LinkageAttributes "_Z6printfPU3AS2Kcz" Import
        %void = OpTypeVoid
        %bool = OpTypeBool
        %uint = OpTypeInt 32 0
        %generic = OpTypePointer Generic %uint
        %constant = OpTypePointer UniformConstant %uint
        %letters = OpConstant %uint 0x000a6425
        %format = OpVariable %constant UniformConstant %letters
        %yes = OpConstant %uint 7
        %no = OpConstant %uint 9
        %printf_type = OpTypeFunction %uint %constant
        %signature = OpTypeFunction %void %generic %bool
        %printf = OpFunction %uint None %printf_type
        %first = OpFunctionParameter %constant
        OpFunctionEnd
        %k = OpFunction %void None %signature
        %out = OpFunctionParameter %generic
        %flag = OpFunctionParameter %bool
        %entry = OpLabel
        %number = OpSelect %uint %flag %yes %no
        %status = OpFunctionCall %uint %printf %format %number
        OpStore %out %number
        OpReturn
        OpFunctionEnd"#;
    let case = "/*!\n[config]\n[test]\nkernel_name: k\narg_in: 1 uchar 2\narg_out: 0 buffer int[1] 7\n\
                [test]\nkernel_name: twin\narg_in: 1 uchar 0\narg_out: 0 buffer int[1] 9\n!*/";
    let folder = Workspace::new(&[("k.spvasm", text), ("k.cl", case)]);
    folder.judge("spirv-as", &["k.spvasm", "-o", "k.spv"]);
    let said = folder.succeed("test --quiet k.cl --program k.spv");
    assert_eq!(String::from_utf8_lossy(&said), "7\n9\n2 passed, 0 failed, 0 skipped\n");
}

#[test]
fn extensions_of_sycl_compilers() {
    let annotations = "OpExecutionModeId %k LocalSizeId %items %c1 %c1\nOpDecorate %items SpecId 0";
    let declarations = "
        %items = OpSpecConstant %uint 64
        %int24 = OpTypeInt 24 0
        %int128 = OpTypeInt 128 0
        %triple = OpTypeStruct %uint
        OpTypeStructContinuedINTEL %uint %uint
        %long = OpConstantComposite %triple %c1 %c2
        OpConstantCompositeContinuedINTEL %c3
        %room = OpTypeArray %uint %c256
        %on_device = OpTypePointer DeviceOnlyINTEL %uint
        %untyped = OpTypeUntypedPointerKHR Workgroup
        %local_uint = OpTypePointer Workgroup %uint
        %event = OpTypeEvent
        %private_event = OpTypePointer Function %event
        %no_event = OpConstantNull %event
        %shared = OpUntypedVariableKHR %untyped Workgroup %room";
    let body = "
        %events = OpVariable %private_event Function
        %third = OpCompositeExtract %uint %long 2 => 3
        %narrow = OpUConvert %int24 %vm1
        %square = OpIMul %int24 %narrow %narrow
        %wrapped = OpUConvert %uint %square => 1
        %wide = OpSConvert %int128 %vm7
        %flipped = OpNot %int128 %wide
        %high = OpShiftLeftLogical %int128 %flipped %v100
        %low = OpShiftRightLogical %int128 %high %v99
        %back = OpUConvert %uint %low => 12
        %fused = OpFmaKHR %float %f3 %f7 %f1_25 => 22.25
        %likely = OpExpectKHR %uint %v7 %c1 => 7
        %pair = OpCompositeConstruct %uint2 %v7 %id
        OpSubgroupBlockWriteINTEL %shared %pair
        OpControlBarrier %c2 %c2 %c784
        %read = OpSubgroupBlockReadINTEL %uint2 %shared
        %own = OpCompositeExtract %uint %read 1 => 3
        %copy = OpUntypedGroupAsyncCopyKHR %event %c2 %shared %out %c4 %c2 %c2 %no_event
        OpStore %events %copy
        OpGroupWaitEvents %c2 %c1 %events
        %first = OpUntypedAccessChainKHR %local_uint %room %shared %c1
        %device = OpCrossWorkgroupCastToPtrINTEL %on_device %out
        %slot = OpPtrAccessChain %on_device %device %c2
        %stored = OpLoad %uint %slot
        %copied = OpLoad %uint %first => 12
        %same = OpIEqual %bool %stored %copied => true";
    Kernel { annotations, declarations, body, functions: "", items: 4 }.check("-spec-constant 0=4");
}
