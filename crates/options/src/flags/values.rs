//! The values that flags take.

use super::{Outcome, nearest};
use crate::*;

pub fn choice<T: Copy>(value: &str, choices: &[(&str, T)]) -> Result<T, String> {
    choices.iter().find(|(name, _)| *name == value).map(|(_, chosen)| *chosen).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
        format!("'{value}' is not one of {}", names.join(", "))
    })
}

pub fn boolean(value: &str) -> Result<bool, String> {
    match value {
        "" | "1" | "true" | "True" | "TRUE" => Ok(true),
        "0" | "false" | "False" | "FALSE" => Ok(false),
        _ => Err(format!("'{value}' is not 0 or 1")),
    }
}

pub fn number(value: &str) -> Result<u32, String> {
    let parsed = match value.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16),
        None => value.parse(),
    };
    parsed.map_err(|_| format!("'{value}' is not a number from 0 to {}", u32::MAX))
}

/// One to three sizes. The rest are 1.
pub fn group_size(value: &str) -> Result<[u32; 3], String> {
    let (mut size, given) = ([1; 3], value.split(',').map(number).collect::<Result<Vec<_>, _>>()?);
    let start = size.get_mut(..given.len()).filter(|_| !given.contains(&0));
    start.ok_or_else(|| format!("'{value}' is not one to three positive numbers"))?.copy_from_slice(&given);
    Ok(size)
}

pub fn text(value: &str) -> Result<String, String> {
    if value.is_empty() { Err("it is empty".into()) } else { Ok(value.into()) }
}

/// clvk ends its lists with a comma.
pub fn list(value: &str) -> impl Iterator<Item = &str> {
    value.split(',').filter(|item| !item.is_empty())
}

pub fn standard(value: &str) -> Result<Standard, String> {
    use Standard::*;
    let value = value.to_ascii_uppercase();
    if value.starts_with("CLC++") {
        return Err(CPP_REFUSAL.into());
    }
    choice(
        &value,
        &[("CL1.0", Cl1_0), ("CL1.1", Cl1_1), ("CL1.2", Cl1_2), ("CL2.0", Cl2_0), ("CL3.0", Cl3_0)],
    )
}

pub fn spirv_version(value: &str) -> Result<SpirvVersion, String> {
    use SpirvVersion::*;
    let versions = [
        ("1.0", V1_0),
        ("1.1", V1_1),
        ("1.2", V1_2),
        ("1.3", V1_3),
        ("1.4", V1_4),
        ("1.5", V1_5),
        ("1.6", V1_6),
    ];
    choice(value, &versions)
}

pub fn arch(value: &str) -> Result<Arch, String> {
    use Arch::*;
    choice(value, &[("spir", Spir), ("spir64", Spir64), ("spirv32", Spir), ("spirv64", Spir64)])
}

impl std::str::FromStr for Profile {
    type Err = String;

    fn from_str(value: &str) -> Result<Self, String> {
        choice(value, &[("portable", Self::Portable), ("native", Self::Native)])
    }
}

pub fn optimizes(level: &str) -> Result<bool, String> {
    choice(level, &[("0", false), ("1", true), ("2", true), ("3", true), ("s", true), ("z", true)])
}

pub fn output_format(value: &str) -> Result<(Product, Format), String> {
    use Format::*;
    let formats = [Spirv, LlvmText, LlvmBitcode, CodeObject, Dxil];
    let mut choices = formats.map(|format| (format.name(), (Product::Binary, format))).to_vec();
    choices.insert(1, ("c", (Product::CList, Spirv)));
    choice(value, &choices)
}

pub fn input_language(value: &str) -> Result<InputLanguage, String> {
    if value == "clcpp" {
        return Err(CPP_REFUSAL.into());
    }
    choice(
        value,
        &[("cl", InputLanguage::OpenClC), ("ir", InputLanguage::LlvmIr), ("spir", InputLanguage::LlvmIr)],
    )
}

pub fn features(value: &str) -> Result<Features, String> {
    let known = || Extension::ALL.iter().filter(|extension| extension.is_feature());
    let listed = list(value).map(|name| {
        known().find(|feature| feature.name() == name).copied().ok_or_else(|| {
            match nearest(name, known().map(|feature| feature.name())) {
                Some(near) => format!("'{name}' is not a feature; did you mean '{near}'?"),
                None => format!("'{name}' is not a feature"),
            }
        })
    });
    Ok(Features::Listed(listed.collect::<Result<_, _>>()?))
}

pub fn definition(value: &str) -> Result<Macro, String> {
    let (name, value) = value.split_once('=').unwrap_or((value, "1"));
    if name.is_empty() {
        return Err("the macro has no name".into());
    }
    Ok(Macro::Define { name: name.into(), value: value.into() })
}

pub fn specialization(value: &str) -> Result<(u32, String), String> {
    let (id, value) = value.split_once('=').ok_or("expected an id, '=' and a value")?;
    Ok((number(id)?, value.into()))
}

pub fn add_widths(widths: &mut FloatWidths, value: &str) -> Outcome {
    for width in list(value) {
        match choice(width, &[("16", 16), ("32", 32), ("64", 64)])? {
            16 => widths.half = true,
            32 => widths.float = true,
            _ => widths.double = true,
        }
    }
    Ok(())
}

pub fn remove_storage(storage: &mut NarrowStorage, value: &str) -> Outcome {
    for class in list(value) {
        match class {
            "ssbo" => storage.storage_buffer = false,
            "ubo" => storage.uniform_buffer = false,
            "pushconstant" => storage.push_constant = false,
            _ => return Err(format!("'{class}' is not one of ssbo, ubo, pushconstant")),
        }
    }
    Ok(())
}

/// Turns on, or off again, one of several settings that share a field.
pub fn select<T: PartialEq + Default>(field: &mut T, setting: T, on: bool) {
    if on {
        *field = setting;
    } else if *field == setting {
        *field = T::default();
    }
}
