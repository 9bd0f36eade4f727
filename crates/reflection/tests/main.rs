//! Reflection written into a module by `emit`, and read back.

use spiracl_reflection::*;
use spirv::Op;

const IMPORT: u32 = 1;
const UINT: u32 = 2;

struct Writer {
    words: Vec<u32>,
    last_id: u32,
}

impl Writer {
    fn add(&mut self, op: Op, operands: &[u32], text: Option<&[u8]>) {
        let mut text = text.map(|text| [text, &[0; 4]].concat()).unwrap_or_default();
        text.truncate(text.len() & !3);
        self.words.push(((1 + operands.len() + text.len() / 4) << 16) as u32 | op as u32);
        self.words.extend(
            operands.iter().copied().chain(text.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word))),
        );
    }

    fn id(&mut self) -> u32 {
        self.last_id += 1;
        self.last_id
    }
}

impl Emitter for Writer {
    fn constant(&mut self, value: u32) -> u32 {
        let id = self.id();
        self.add(Op::Constant, &[UINT, id, value], None);
        id
    }

    fn string(&mut self, text: &[u8]) -> u32 {
        let id = self.id();
        self.add(Op::String, &[id], Some(text));
        id
    }

    fn instruction(&mut self, number: u32, operands: &[u32]) -> u32 {
        let id = self.id();
        self.add(Op::ExtInst, &[&[0, id, IMPORT, number], operands].concat(), None);
        id
    }
}

fn module(reflection: &Reflection) -> Vec<u32> {
    let mut writer = Writer { words: vec![spirv::MAGIC_NUMBER, 0x10000, 0, 0, 0], last_id: UINT };
    writer.add(Op::Extension, &[], Some(b"SPV_KHR_non_semantic_info"));
    writer.add(Op::ExtInstImport, &[IMPORT], Some(IMPORT_NAME.as_bytes()));
    writer.add(Op::TypeInt, &[UINT, 32, 0], None);
    reflection.emit(&mut writer);
    writer.words
}

const AT: Binding = Binding { set: 1, binding: 2 };
const SPAN: Span = Span { offset: 16, size: 12 };

/// With both choices of `place`, this uses every instruction.
fn everything(place: BufferPlace) -> Reflection {
    use {ArgumentKind::*, PropertyKind::*};
    let kinds = [
        StorageBuffer(AT),
        UniformBuffer(AT),
        PodStorageBuffer(AT, SPAN),
        PodUniform(AT, SPAN),
        PodPushConstant(SPAN),
        PointerPushConstant(SPAN),
        PointerUniform(AT, SPAN),
        SampledImage(AT),
        StorageImage(AT),
        UniformTexelBuffer(AT),
        StorageTexelBuffer(AT),
        Sampler(AT),
        Workgroup { spec_id: 7, element_size: 4 },
    ];
    let declaration = Declaration {
        type_name: "int*".into(),
        address_qualifier: 1,
        access_qualifier: 2,
        type_qualifier: 3,
    };
    let argument = |(ordinal, kind)| {
        let info = ArgumentInfo {
            name: format!("a{ordinal}"),
            declaration: (ordinal % 2 == 0).then(|| declaration.clone()),
        };
        Argument { ordinal, kind, info: (ordinal != 1).then_some(info) }
    };
    let properties = [
        ChannelOrder(None),
        ChannelOrder(Some(AT)),
        ChannelDataType(None),
        ChannelDataType(Some(AT)),
        SamplerMask,
    ];
    let data = |place| DataBuffer { place, data: vec![0x01, 0xfe] };
    Reflection {
        kernels: vec![Kernel {
            function: 99,
            name: "k".into(),
            argument_count: 14,
            may_use_printf: true,
            attributes: "vec_type_hint(int)".into(),
            required_workgroup_size: Some([4, 5, 6]),
            arguments: (0..).zip(kinds).map(argument).collect(),
            properties: properties.map(|kind| ArgumentProperty { ordinal: 7, kind, span: SPAN }).into(),
        }],
        spec_constants: SpecConstants {
            workgroup_size: Some([0, 1, 2]),
            global_offset: Some([3, 4, 5]),
            work_dim: Some(6),
            subgroup_max_size: Some(8),
        },
        push_constants: PushConstantKind::ALL.map(|kind| PushConstant { kind, span: SPAN }).into(),
        constant_data: vec![data(place), data(BufferPlace::UniformBuffer(AT))],
        program_variables: Some(data(place)),
        relocations: vec![Relocation { object_offset: 4, pointer: SPAN }],
        literal_samplers: vec![LiteralSampler { binding: AT, mask: spiracl_reflection::SamplerMask(0x25) }],
        printf_buffer: Some(PrintfBuffer { place, size: 1024 }),
        printf_strings: vec![PrintfString { id: 3, text: b"%d \xff%f".into(), argument_sizes: vec![4, 8] }],
        workgroup_variables: vec![WorkgroupVariable { variable: 98, size: 64 }],
    }
}

#[test]
fn every_instruction_survives_writing_and_reading() {
    let mut numbers = std::collections::BTreeSet::new();
    for place in [BufferPlace::StorageBuffer(AT), BufferPlace::PointerPushConstant(SPAN)] {
        let words = module(&everything(place));
        assert_eq!(Reflection::parse(&words), Ok(everything(place)));
        numbers.extend(
            instructions(&words)
                .flatten()
                .filter(|found| found.is(Op::ExtInst))
                .map(|found| found.operands[3]),
        );
    }
    assert!(numbers.into_iter().eq(1..=42));
}

#[test]
fn stripping_removes_the_extension_and_its_instructions_only() {
    let words = module(&everything(BufferPlace::StorageBuffer(AT)));
    let opcodes = |words: &[u32]| instructions(words).map(|found| found.unwrap().opcode).collect::<Vec<_>>();
    let mut expected = opcodes(&words);
    expected.retain(|&opcode| {
        ![Op::Extension, Op::ExtInstImport, Op::ExtInst].iter().any(|&op| op as u32 == opcode)
    });
    assert_eq!(opcodes(&strip(&words).unwrap()), expected);
}

#[test]
fn damage_never_reads_back_as_the_original() {
    let original = everything(BufferPlace::StorageBuffer(AT));
    let words = module(&original);
    for length in 0..words.len() {
        assert_ne!(Reflection::parse(&words[..length]).as_ref(), Ok(&original));
    }
    for instruction in instructions(&words).flatten().filter(|found| found.is(Op::ExtInst)) {
        for (operand, value) in
            (3..instruction.operands.len()).flat_map(|operand| [(operand, 0), (operand, u32::MAX)])
        {
            let mut damaged = words.clone();
            damaged[instruction.position + 1 + operand] = value;
            assert_ne!(Reflection::parse(&damaged).as_ref(), Ok(&original));
        }
    }
    assert_eq!(words_from_bytes(b"kernel void"), Err(Error::NotSpirv));
}

#[test]
fn the_descriptor_map_has_the_lines_of_clspv_reflection() {
    let map = everything(BufferPlace::StorageBuffer(AT)).descriptor_map().to_string();
    for expected in [
        "kernel_decl,k",
        "kernel,k,arg,a0,argOrdinal,0,descriptorSet,1,binding,2,offset,0,argKind,buffer",
        "kernel,k,arg,a3,argOrdinal,3,descriptorSet,1,binding,2,offset,16,argKind,pod_ubo,argSize,12",
        "kernel,k,arg,a4,argOrdinal,4,offset,16,argKind,pod_pushconstant,argSize,12",
        "kernel,k,arg,a12,argOrdinal,12,argKind,local,arrayElemSize,4,arrayNumElemSpecId,7",
        "constant,descriptorSet,1,binding,2,kind,buffer,hexbytes,01fe",
        "pushconstant,name,region_offset,offset,16,size,12",
        "spec_constant,global_offset_y,spec_id,4",
        "sampler,37,samplerExpr,\"CLK_NORMALIZED_COORDS_TRUE|CLK_ADDRESS_CLAMP|CLK_FILTER_LINEAR\",descriptorSet,1,binding,2",
    ] {
        assert!(map.lines().any(|line| line == expected), "{expected} is not in\n{map}");
    }
}
