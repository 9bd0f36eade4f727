//! darktable exports a raw picture with OpenCL and without it. The two must match, and the log must
//! show that the device ran the modules, since darktable falls back to the CPU on any failure.

mod raw;

use std::fs;

use anyhow::{Context, Result, ensure};

use super::{App, Check, Site};

/// The most that a channel may differ by, anywhere and on average. White is 1. darktable's kernels do
/// not compute quite what its CPU code does: these limits just admit Intel's OpenCL runtime.
const WORST_ERROR: f32 = 0.03;
const MEAN_ERROR: f32 = 4e-4;

/// What darktable applies to any raw picture and has kernels for, as its log names them.
const DEVELOPMENT: [&str; 7] = [
    "raw black/white point",
    "white balance",
    "demosaic",
    "exposure",
    "input color profile",
    "filmic rgb",
    "output color profile",
];

/// An entry of a picture's history.
struct Effect {
    module: &'static str,
    /// What the log calls it.
    title: &'static str,
    version: u32,
    /// The module's parameters in that version.
    parameters: &'static [f32],
}

const fn integer(value: u32) -> f32 {
    f32::from_bits(value)
}

const DETAIL: [Effect; 5] = [
    Effect { module: "nlmeans", title: "astrophoto denoise", version: 2, parameters: &[1.0, 50.0, 0.5, 1.0] },
    Effect { module: "bilat", title: "local contrast", version: 3, parameters: &[0.0, 20.0, 20.0, 0.3, 0.5] },
    Effect { module: "sharpen", title: "sharpen", version: 1, parameters: &[2.0, 0.5, 0.5] },
    Effect { module: "hazeremoval", title: "haze removal", version: 1, parameters: &[0.2, 0.2] },
    Effect {
        module: "diffuse",
        title: "diffuse or sharpen",
        version: 2,
        parameters: &[
            integer(2),
            0.0,
            integer(8),
            1.0,
            0.0,
            1.0,
            1.0,
            1.0,
            1.0,
            0.0,
            -0.25,
            0.125,
            -0.5,
            0.25,
            0.0,
        ],
    },
];

const TONE: [Effect; 5] = [
    Effect {
        module: "graduatednd",
        title: "graduated density",
        version: 1,
        parameters: &[1.0, 0.0, 0.0, 50.0, 0.0, 0.0],
    },
    Effect { module: "velvia", title: "velvia", version: 2, parameters: &[25.0, 1.0] },
    Effect { module: "vibrance", title: "vibrance", version: 2, parameters: &[25.0] },
    Effect {
        module: "bilat",
        title: "local contrast",
        version: 3,
        parameters: &[integer(1), 0.5, 0.5, 0.25, 0.5],
    },
    Effect {
        module: "splittoning",
        title: "split-toning",
        version: 1,
        parameters: &[0.0, 0.5, 0.2, 0.5, 0.5, 33.0],
    },
];

pub fn app() -> App {
    let checks = vec![
        Check::new("default", |site| compare(site, &[])),
        Check::new("detail", |site| compare(site, &DETAIL)),
        Check::new("tone", |site| compare(site, &TONE)),
    ];
    App { name: "darktable", packages: &["darktable"], checks }
}

fn compare(site: &Site, effects: &[Effect]) -> Result<String> {
    fs::write(site.folder.join("scene.dng"), raw::dng())?;
    fs::write(site.folder.join("history.xmp"), history(effects))?;
    let (log, expected) = export(site, "cpu")?;
    ensure!(!log.contains("' on GPU"), "the reference used OpenCL");
    enable_device(site)?;
    let (log, actual) = export(site, "opencl")?;
    for title in DEVELOPMENT.into_iter().chain(effects.iter().map(|effect| effect.title)) {
        ensure!(log.contains(&format!("processed `{title}' on GPU")), "OpenCL did not run `{title}`");
    }
    ensure!(actual.len() == expected.len(), "the pictures differ in size");
    let varies = expected.iter().any(|&value| value < 0.4) && expected.iter().any(|&value| value > 0.6);
    ensure!(varies, "the picture is blank");
    let errors = || actual.iter().zip(&expected).map(|(actual, expected)| (actual - expected).abs());
    let (worst, mean) = (errors().fold(0.0, f32::max), errors().sum::<f32>() / actual.len() as f32);
    let differences = format!("worst difference {worst:.1e}, mean {mean:.1e}");
    ensure!(worst <= WORST_ERROR && mean <= MEAN_ERROR, "{differences}");
    Ok(format!("{} modules on OpenCL, {differences}", log.matches("' on GPU").count()))
}

/// Gives the log and the picture's channels.
fn export(site: &Site, name: &str) -> Result<(String, Vec<f32>)> {
    let file = format!("{name}.pfm");
    let mut command = site.command("darktable-cli")?;
    command.args(["scene.dng", "history.xmp", &file, "--core", "-d", "opencl", "-d", "perf"]);
    // Otherwise it races the device against its own code, and turns OpenCL off if that loses.
    command.args(["--conf", "opencl_checksum=OFF"]);
    let log = site.logged(name, &mut command)?;
    let picture = fs::read(site.folder.join(file))?;
    let channels = picture.splitn(4, |&byte| byte == b'\n').nth(3).context("the export has no header")?;
    Ok((log, channels.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()))
}

/// On meeting a device of type CPU, darktable lists it in its settings as disabled, for the user to enable.
fn enable_device(site: &Site) -> Result<()> {
    const DISABLED_AND_BENCHMARK: std::ops::Range<usize> = 7..9;
    let path = site.folder.join("darktable/darktablerc");
    let settings = fs::read_to_string(&path)?;
    let line = settings.lines().find(|line| line.starts_with("cldevice_") && line.contains(' '));
    let line = line.context("darktable found no device")?;
    let mut fields: Vec<_> = line.split(' ').collect();
    // With a time already noted, it does not measure one.
    fields
        .get_mut(DISABLED_AND_BENCHMARK)
        .context("darktable's settings have another form")?
        .copy_from_slice(&["0", "1"]);
    Ok(fs::write(&path, settings.replace(line, &fields.join(" ")))?)
}

fn history(effects: &[Effect]) -> String {
    let entry = |(number, effect): (usize, &Effect)| {
        let Effect { module, version, .. } = effect;
        let bytes = effect.parameters.iter().flat_map(|value| value.to_le_bytes());
        let parameters: String = bytes.map(|byte| format!("{byte:02x}")).collect();
        format!(
            r#"<rdf:li darktable:num="{number}" darktable:operation="{module}" darktable:enabled="1"
                darktable:modversion="{version}" darktable:params="{parameters}"
                darktable:multi_name="" darktable:multi_priority="0"/>"#
        )
    };
    let entries: String = effects.iter().enumerate().map(entry).collect();
    format!(
        r#"<x:xmpmeta xmlns:x="adobe:ns:meta/">
            <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
            <rdf:Description rdf:about="" xmlns:darktable="http://darktable.sf.net/" darktable:xmp_version="4"
                darktable:auto_presets_applied="0" darktable:history_end="{}" darktable:iop_order_version="2">
            <darktable:history><rdf:Seq>{entries}</rdf:Seq></darktable:history>
        </rdf:Description></rdf:RDF></x:xmpmeta>"#,
        effects.len()
    )
}
