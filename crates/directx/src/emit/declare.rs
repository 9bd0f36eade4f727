//! Declares the entry point: by metadata in DXIL, and by attributes in the stage before.

use spiracl_ir::Type;
use spiracl_llvm::model::{
    self as llvm, Attribute, Attributes, ConstantKind, Function, FunctionId, Metadata, MetadataId, Symbol,
};
use spiracl_options::Options;

use super::Emitter;
use crate::{Class, Content};

/// The container's parts are laid out as this validator expects them.
const VALIDATOR: [u32; 2] = [1, 7];

// The tags of an entry point's properties, and of a resource's.
const SHADER_FLAGS: u32 = 0;
const GROUP_SIZE: u32 = 4;
const WAVE_SIZE: u32 = 11;
const TEXEL_TYPE: u32 = 0;
const WIDE_ATOMICS: u32 = 3;

impl Emitter<'_> {
    pub(super) fn finish(mut self, options: &Options) -> (llvm::Module, u64) {
        let (features, description) = (self.features(), &self.shader.description);
        let narrow = if features.has_16_bits || !self.is_dxil() {
            "i8:8-i16:16-i32:32-i64:64-f16:16"
        } else {
            "i8:32-i16:32-i32:32-i64:64-f16:32"
        };
        self.module.data_layout = format!("e-m:e-p:32:32-i1:32-{narrow}-f32:32-f64:64-n8:16:32:64");
        let mut attributes = Vec::new();
        let mut say = |key: &str, value: &str| attributes.push(Attribute::Text(key.into(), value.into()));
        if !options.may_flush_denormals() {
            say("fp32-denorm-mode", "preserve");
        }
        if self.is_dxil() {
            self.module.triple = "dxil-ms-dx".into();
        } else {
            self.module.triple = format!("dxil-pc-shadermodel{}-compute", description.shader_model);
            say("hlsl.shader", "compute");
            say("hlsl.numthreads", &description.group_size.map(|size| size.to_string()).join(","));
            self.shader.wave_size.iter().for_each(|size| say("hlsl.wavesize", &format!("{size},0,0")));
        }
        let attributes = (!attributes.is_empty()).then(|| {
            self.module.attributes.intern(Attributes { function: attributes, ..Attributes::default() })
        });
        let void = self.ty(Type::VOID);
        let (ty, body) = (self.module.function_type(void, &[]), std::mem::take(&mut self.body));
        let entry = self.module.add_function(Function {
            attributes,
            body,
            ..Function::declare(Symbol::external(&description.kernel), ty)
        });
        let validator = self.numbers(&VALIDATOR);
        self.module.named_metadata.push(("dx.valver".into(), vec![validator]));
        if self.is_dxil() {
            self.describe(entry, features.flags);
        }
        (self.module, features.bits)
    }

    fn number(&mut self, value: u32) -> MetadataId {
        self.module.int_metadata(32, value.into())
    }

    fn numbers(&mut self, values: &[u32]) -> MetadataId {
        let values: Vec<_> = values.iter().map(|&value| self.number(value)).collect();
        self.module.node(values)
    }

    fn describe(&mut self, entry: FunctionId, flags: u64) {
        let (description, minor) = (&self.shader.description, self.shader.model.minor());
        let lists = [Class::Srv, Class::Uav, Class::Cbv, Class::Sampler].map(|class| {
            let indices =
                (0..description.resources.len()).filter(|&index| description.resources[index].class == class);
            let records: Vec<_> = indices.map(|index| self.resource_record(index)).collect();
            (!records.is_empty()).then(|| self.module.node(records))
        });
        let resources = (!description.resources.is_empty()).then(|| self.module.node(lists));

        let mut properties = Vec::new();
        if flags != 0 {
            properties.extend([self.number(SHADER_FLAGS), self.module.int_metadata(64, flags)]);
        }
        properties.extend([self.number(GROUP_SIZE), self.numbers(&description.group_size)]);
        if let Some(size) = self.shader.wave_size {
            properties.extend([self.number(WAVE_SIZE), self.numbers(&[size])]);
        }
        let function = Metadata::Constant(self.module.function_address(entry));
        let (function, name) =
            (self.module.metadata.intern(function), self.module.string_metadata(&description.kernel));
        let entry = [Some(function), Some(name), None, resources, Some(self.module.node(properties))];
        let model = [self.module.string_metadata("cs"), self.number(6), self.number(minor)];
        let named = [
            ("dx.version", Some(self.numbers(&[1, minor]))),
            ("dx.shaderModel", Some(self.module.node(model))),
            ("dx.resources", resources),
            ("dx.entryPoints", Some(self.module.node(entry))),
        ];
        self.module
            .named_metadata
            .extend(named.into_iter().filter_map(|(name, node)| Some((name.into(), vec![node?]))));
    }

    fn resource_record(&mut self, index: usize) -> MetadataId {
        let resource = &self.shader.description.resources[index];
        let (element, spelled) = self.element_type(index);
        let ty = self.named_struct(&format!("resource.{spelled}"), &[element]);
        let pointer = self.module.pointer_type(ty, 0);
        let variable = Metadata::Constant(self.module.constant(pointer, ConstantKind::Undef));
        let [register, space, count, shape] =
            [resource.register, 0, 1, resource.shape as u32].map(|word| self.number(word));
        let mut fields = vec![
            register,
            self.module.metadata.intern(variable),
            self.module.string_metadata(""),
            space,
            register,
            count,
        ];
        match (resource.class, &resource.content) {
            (Class::Cbv, &Content::Constants { size }) => fields.push(self.number(size)),
            (Class::Srv, _) => fields.extend([shape, self.number(0)]),
            (Class::Uav, _) => {
                let [coherent, no] =
                    [self.is_coherent(index), false].map(|flag| self.module.int_metadata(1, flag.into()));
                fields.extend([shape, coherent, no, no]);
            }
            _ => fields.push(self.number(0)),
        }
        let tags = match resource.texel {
            Some(texel) => Some(self.numbers(&[TEXEL_TYPE, texel as u32])),
            None => self.shader.uses[index].has_wide_atomics.then(|| self.numbers(&[WIDE_ATOMICS, 1])),
        };
        self.module.node(fields.into_iter().map(Some).chain([tags]))
    }
}
