//! The builtin library through the front end.

use crate::options;
use spiracl_builtins::{Lowering, Scalar, Space, Ty, families};
use spiracl_front::Library;
use spiracl_ir::{Library as _, Module, Type, verify};

#[test]
fn every_library_builtin_links_and_narrow_ones_need_no_doubles() {
    for flags in [
        "",
        "-cl-fast-relaxed-math",
        "-cl-fp32-correctly-rounded-divide-sqrt -denorm-preserve=32 -spv-khr-fma=32,64",
    ] {
        for wide in [false, true] {
            let (mut module, mut library) = (Module::new(32), Library::new(&options(flags)));
            for overload in
                families().filter(|family| !family.name().starts_with("convert_")).flat_map(|f| f.overloads())
            {
                let is_shared = |ty| matches!(ty, Ty::Pointer(pointer) if pointer.space != Space::Private);
                if matches!(overload.lowering(), Lowering::Library | Lowering::Accurate(_))
                    && overload.lanes() == 1
                    && !overload.params().any(is_shared)
                    && wide
                        == overload
                            .params()
                            .chain([overload.result()])
                            .any(|ty| ty.element() == Some(Scalar::Double))
                {
                    let linked = library.link(
                        &mut module,
                        &format!("__{}", overload.name()),
                        &overload.signature().params,
                    );
                    let id = linked.unwrap_or_else(|error| panic!("{overload}: {}", error.message));
                    assert!(
                        id.is_some() || overload.lowering() != Lowering::Library,
                        "{overload} is missing"
                    );
                }
            }
            verify(&module).unwrap();
            for function in &module.functions {
                assert!(function.from_library && function.is_defined());
                assert!(
                    wide || function.insts().iter().all(|inst| inst.ty != Type::F64),
                    "{}",
                    function.name
                );
            }
        }
    }
}

#[test]
fn a_function_is_linked_once_and_only_at_its_own_types() {
    let (mut module, mut library) = (Module::new(32), Library::new(&options("")));
    let mut link = |name, ty| library.link(&mut module, name, &[ty]).unwrap();
    let (float, double) = (Ty::scalar(Scalar::Float), Ty::scalar(Scalar::Double));
    let first = link("__degrees", float);
    assert!(first.is_some() && link("__degrees", float) == first && link("__degrees", double) != first);
    assert_eq!([link("__degrees", Ty::scalar(Scalar::Int)), link("__nothing", float)], [None, None]);
}
