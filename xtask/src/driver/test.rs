//! piglit's own executables, run on the driver with the validation layer on.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::fetch::judges::Judges;
use crate::fetch::{debian, packages};
use crate::{PROFILES, jobs, shell};

/// Seconds for one test.
const TIME_LIMIT: u32 = 300;

/// The tests that cannot pass. `docs/driver.md` gives the reasons.
const LEFT_OUT: [&str; 5] = [
    "cl-api-get-command-queue-info",
    "cl-api-get-device-info",
    "cl-api-get-extension-function-address-for-platform",
    "cl-custom-use-sub-buffer-in-kernel",
    "cl-interop-egl_khr_cl_event2",
];

const TESTER: &str = "cl-program-tester";

pub fn test(judges: &Judges) -> Result<()> {
    let (driver, piglit) = (super::build("checked")?, packages::piglit()?);
    // It also brings the loader.
    if shell::find("clinfo").is_none() {
        debian::install("clinfo")?;
    }
    let mut tests: Vec<Vec<PathBuf>> = Vec::new();
    let programs = shell::files_under(&piglit.join("bin"), "")?.into_iter();
    tests.extend(
        programs
            .filter(|path| !LEFT_OUT.iter().chain(&[TESTER]).any(|name| path.ends_with(name)))
            .map(|path| vec![path]),
    );
    for case in shell::files_under(&shell::root().join("tests/cases"), ".cl")? {
        // piglit would skip the first two, as the device's default version is 1.2, and cannot parse the last.
        let text = std::fs::read_to_string(&case)?;
        if !["clc_version_min: 20", "clc_version_min: 30", "addressing_mode repeat"]
            .iter()
            .any(|line| text.contains(line))
        {
            tests.push(vec![piglit.join("bin").join(TESTER), case]);
        }
    }

    let mut failures = 0;
    for profile in PROFILES {
        let label = format!("driver, {profile}");
        for (test, problem) in
            tests.iter().zip(jobs::map(&label, &tests, |test| run(judges, &driver, &piglit, profile, test)))
        {
            if let Some(output) = problem? {
                println!("FAIL  {label}: {}\n{output}", test[test.len() - 1].display());
                failures += 1;
            }
        }
        println!("{label}: {} tests", tests.len());
    }
    ensure!(failures == 0, "{failures} tests");
    Ok(())
}

/// What the test printed, unless it passed with no word from the driver.
fn run(
    judges: &Judges,
    driver: &Path,
    piglit: &Path,
    profile: &str,
    test: &[PathBuf],
) -> Result<Option<String>> {
    let mut command = shell::limited(&test[0], TIME_LIMIT);
    judges.equip(&mut command)?;
    command.args(&test[1..]).env("LD_LIBRARY_PATH", piglit.join("lib")).env("OCL_ICD_VENDORS", driver);
    let output = command
        .env("SPIRACL_PROFILE", profile)
        .env("SPIRACL_VALIDATE", "1")
        .env_remove("SPIRACL_LOG")
        .output()?;
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let passed =
        output.status.success() && said.contains(r#"{"result": "pass" }"#) && !said.contains("spiracl: ");
    Ok((!passed).then_some(said))
}
