//! The making of one package: its folders, its tools, and what it has to report.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use super::{LICENCES, Options, native};
use crate::suites::target_folder;

pub const MIB: f64 = 1024.0 * 1024.0;

pub struct Job<'a> {
    /// Starts in the checkout's top folder.
    pub shell: Shell,
    pub options: &'a Options,
    pub built: &'a native::Built,
    name: &'static str,
    notes: RefCell<Vec<String>>,
    has_skipped: Cell<bool>,
}

impl<'a> Job<'a> {
    pub fn new(options: &'a Options, name: &'static str, built: &'a native::Built) -> Result<Self> {
        let shell = Shell::new()?;
        shell.change_dir(crate::root());
        Ok(Self { shell, options, built, name, notes: RefCell::default(), has_skipped: Cell::default() })
    }

    /// Empties the folder for this package's files.
    pub fn output(&self) -> Result<PathBuf> {
        self.empty(self.options.output().join(self.name))
    }

    /// Empties a folder in which to put a package together.
    pub fn stage(&self, name: &str) -> Result<PathBuf> {
        self.empty(target_folder().join("packaging").join(self.name).join(name))
    }

    pub fn empty(&self, folder: PathBuf) -> Result<PathBuf> {
        self.shell.remove_path(&folder)?;
        Ok(self.shell.create_dir(folder)?)
    }

    /// Copies a file or a folder, but for what has one of the names in `except`.
    pub fn copy(&self, from: impl AsRef<Path>, to: &Path, except: &[&str]) -> Result<()> {
        let from = self.shell.current_dir().join(from);
        if !from.is_dir() {
            self.shell.create_dir(to.parent().context("a file has a folder")?)?;
            return Ok(self.shell.copy_file(from, to)?);
        }
        for path in self.shell.read_dir(from)? {
            if !except.iter().any(|name| path.ends_with(name)) {
                self.copy(&path, &to.join(path.file_name().unwrap_or_default()), except)?;
            }
        }
        Ok(())
    }

    pub fn copy_licences(&self, folder: &Path) -> Result<()> {
        LICENCES.iter().try_for_each(|name| self.copy(name, &folder.join(name), &[]))
    }

    /// Installs tools from PyPI under the target folder, and returns the folder that has them.
    pub fn install_tools(&self, requirements: &[&str]) -> Result<PathBuf> {
        let environment = target_folder().join("packaging/tools");
        let programs = environment.join("bin");
        if !programs.join("pip").exists() {
            cmd!(self.shell, "python3 -m venv {environment}").run()?;
        }
        cmd!(self.shell, "{programs}/pip install --quiet --disable-pip-version-check --no-compile")
            .args(requirements)
            .run()?;
        Ok(programs)
    }

    /// Reports the size of these files and folders together, which in a release must be under `limit` bytes.
    pub fn check_size(&self, what: &str, paths: &[&Path], limit: f64) -> Result<()> {
        let bytes = paths.iter().map(|path| files(path)).collect::<Result<Vec<_>>>()?.concat();
        let bytes: u64 = bytes.iter().map(|(_, size)| size).sum();
        self.note(format!("{what}: {}", describe(bytes)));
        ensure!(
            self.options.debug || (bytes as f64) < limit,
            "{what} must be under {}",
            describe(limit as u64)
        );
        Ok(())
    }

    pub fn note(&self, text: String) {
        self.notes.borrow_mut().push(text);
    }

    pub fn skip(&self, reason: String) {
        self.has_skipped.set(true);
        self.note(format!("SKIPPED: {reason}"));
    }

    pub fn has_skipped(&self) -> bool {
        self.has_skipped.get()
    }

    /// The package's files, then the notes.
    pub fn report(&self) -> Result<String> {
        let (folder, mut report) = (self.options.output().join(self.name), String::new());
        if folder.exists() {
            for (file, size) in files(&folder)? {
                report += &format!("  {}: {}\n", file.strip_prefix(&folder)?.display(), describe(size));
            }
        }
        Ok(self.notes.borrow().iter().fold(report, |report, note| format!("{report}  {note}\n")))
    }
}

/// Each file at or below `path`, with its size.
fn files(path: &Path) -> Result<Vec<(PathBuf, u64)>> {
    if !path.is_dir() {
        let file = path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
        return Ok(vec![(path.to_owned(), file.len())]);
    }
    let mut all = Vec::new();
    for entry in path.read_dir()? {
        all.extend(files(&entry?.path())?);
    }
    all.sort();
    Ok(all)
}

fn describe(bytes: u64) -> String {
    format!("{:.2} MiB ({bytes} bytes)", bytes as f64 / MIB)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_counts_every_file_of_a_release() -> Result<()> {
        let (options, built) = (Options::default(), native::Built::default());
        let job = Job::new(&options, "test", &built)?;
        let folder = job.shell.create_temp_dir()?;
        let (package, addon) = (folder.path().join("package"), folder.path().join("addon"));
        job.shell.write_file(package.join("deep/file"), [0; 60])?;
        job.shell.write_file(&addon, [0; 40])?;
        assert!(job.check_size("both", &[&package, &addon], 101.0).is_ok());
        assert!(job.check_size("both", &[&package, &addon], 100.0).is_err());
        Ok(())
    }
}
