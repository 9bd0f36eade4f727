//! `cargo xtask apps`: Debian's OpenCL applications, unmodified, on the driver and lavapipe.
//!
//! Each check runs in an empty folder under `target/apps`, which also takes its log and the
//! application's caches, so that nothing that an earlier driver built is used.

mod clblast;
mod clinfo;
mod clpeak;
mod darktable;
mod hashcat;
mod pyopencl;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Args;

use crate::fetch::debian;
use crate::fetch::judges::Judges;
use crate::shell::{self, Run};

/// Seconds for one process.
const TIME_LIMIT: u32 = 3600;

#[derive(Args)]
pub struct Apps {
    /// Run only these applications or checks, as in `darktable` or `hashcat/md5`
    names: Vec<String>,
    /// Use this library and build none
    #[arg(long, value_name = "PATH")]
    driver: Option<PathBuf>,
}

/// Runs one of an application's checks, and sums up what was right.
type Body = Box<dyn Fn(&Site) -> Result<String>>;

struct Check {
    name: &'static str,
    body: Body,
}

impl Check {
    fn new(name: &'static str, body: impl Fn(&Site) -> Result<String> + 'static) -> Self {
        Self { name, body: Box::new(body) }
    }
}

struct App {
    name: &'static str,
    packages: &'static [&'static str],
    checks: Vec<Check>,
}

impl Apps {
    pub fn run(&self) -> Result<()> {
        let apps = [clinfo::app, clpeak::app, clblast::app, darktable::app, hashcat::app, pyopencl::app];
        let apps = apps.map(|app| app());
        let checks: Vec<_> = (apps.iter())
            .flat_map(|app| {
                app.checks.iter().map(move |check| (app, check, Path::new(app.name).join(check.name)))
            })
            .collect();
        for name in &self.names {
            let known =
                || checks.iter().map(|(.., path)| format!("\n  {}", path.display())).collect::<String>();
            ensure!(
                checks.iter().any(|(.., path)| path.starts_with(name)),
                "`{name}` is not among:{}",
                known()
            );
        }
        let judges = (!Judges::device_is_chosen()).then(Judges::fetch).transpose()?;
        let driver = match &self.driver {
            Some(driver) => std::path::absolute(driver)?,
            None => crate::driver::build("checked")?,
        };
        ensure!(driver.is_file(), "there is no driver at {}", driver.display());

        let mut failures = 0;
        for (app, check, path) in checks {
            if !self.names.is_empty() && !self.names.iter().any(|name| path.starts_with(name)) {
                continue;
            }
            app.packages
                .iter()
                .filter(|package| !is_installed(package))
                .try_for_each(|package| debian::install(package))?;
            let site =
                Site { judges: judges.as_ref(), driver: &driver, folder: shell::target("apps").join(&path) };
            if site.folder.exists() {
                fs::remove_dir_all(&site.folder)?;
            }
            fs::create_dir_all(&site.folder)?;
            let start = Instant::now();
            let verdict = match (check.body)(&site) {
                Ok(summary) => format!("ok: {summary}"),
                Err(error) => {
                    failures += 1;
                    format!("FAILED: {error:#} (see {})", site.folder.display())
                }
            };
            println!("{:24}{:5} s  {verdict}", path.display(), start.elapsed().as_secs());
        }
        ensure!(failures == 0, "{failures} checks failed");
        Ok(())
    }
}

fn is_installed(package: &str) -> bool {
    let status =
        Command::new("dpkg-query").args(["--show", "--showformat=${db:Status-Status}", package]).read();
    status.is_ok_and(|status| status.starts_with("installed"))
}

/// Where one check runs.
struct Site<'a> {
    /// Gives lavapipe, unless the environment chooses a device.
    judges: Option<&'a Judges>,
    driver: &'a Path,
    folder: PathBuf,
}

impl Site<'_> {
    /// `program`, to which the driver is the only platform.
    fn command(&self, program: &str) -> Result<Command> {
        let mut command = shell::limited(Path::new(program), TIME_LIMIT);
        self.judges.iter().try_for_each(|judges| judges.equip(&mut command))?;
        command.current_dir(&self.folder).env("OCL_ICD_VENDORS", self.driver).env("LC_ALL", "C.UTF-8");
        for variable in ["HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"] {
            command.env(variable, &self.folder);
        }
        Ok(command)
    }

    /// Runs `command`, which must succeed. Returns all that it printed, and keeps that as `name.log`.
    fn logged(&self, name: &str, command: &mut Command) -> Result<String> {
        let path = self.folder.join(format!("{name}.log"));
        let log = File::create(&path)?;
        command.stdout(log.try_clone()?).stderr(log).run()?;
        Ok(String::from_utf8_lossy(&fs::read(path)?).into_owned())
    }
}
