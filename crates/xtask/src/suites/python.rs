//! The Python binding, in a virtual environment inside the checkout.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use super::{Build, Suite};

pub const SUITE: Suite = Suite { name: "python", tools: &["python3"], lint, test };

const PACKAGE: &str = "bindings/python";
const EXAMPLES: &str = "examples/python";
const INTEROP: &str = "tests/interop/python";
const NATIVE_MODULE: &str = if cfg!(windows) { "_native.pyd" } else { "_native.abi3.so" };

fn lint(shell: &Shell) -> Result<()> {
    let python = set_up(shell)?;
    cmd!(shell, "{python} -m ruff check").run()?;
    cmd!(shell, "{python} -m ruff format --check").run()?;
    cmd!(shell, "{python} -m mypy --config-file {PACKAGE}/pyproject.toml {PACKAGE}/python {EXAMPLES}")
        .run()?;
    // Otherwise pyright's launcher asks PyPI for a newer version.
    shell.set_var("PYRIGHT_PYTHON_IGNORE_WARNINGS", "1");
    Ok(cmd!(shell, "{python} -m pyright --project {PACKAGE} --pythonpath {python}").run()?)
}

fn test(shell: &Shell) -> Result<()> {
    let python = set_up(shell)?;
    place_native_module(shell, &Build::run(shell)?)?;

    let wheels = shell.create_temp_dir()?;
    shell.set_var("NOVU_AGENTS_WHEEL", build_wheel(shell, &python, wheels.path())?);
    // With no bytecode, each process that imports a model's framework would compile it again.
    shell.set_var("PYTHONDONTWRITEBYTECODE", "");
    // `-ra` names each skipped test and what it lacks, such as `redis-server`.
    cmd!(shell, "{python} -m pytest -q -ra -c {PACKAGE}/pyproject.toml {PACKAGE}/tests {EXAMPLES} {INTEROP}")
        .run()?;
    Ok(())
}

/// Puts the debug library where the package's source folder imports it.
pub(super) fn place_native_module(shell: &Shell, build: &Build) -> Result<()> {
    let module = Path::new(PACKAGE).join("python/novu_agents").join(NATIVE_MODULE);
    // Writing over a library would crash a process that has it loaded.
    shell.remove_path(&module)?;
    Ok(shell.copy_file(build.library("novu_agents_python"), module)?)
}

/// Makes the environment, unless it is up to date, and returns its interpreter.
pub(super) fn set_up(shell: &Shell) -> Result<PathBuf> {
    let package = crate::root().join(PACKAGE);
    let (environment, requirements) = (package.join(".venv"), package.join("requirements-dev.txt"));
    let python =
        environment.join(if cfg!(windows) { "Scripts" } else { "bin" }).join(format!("python{EXE_SUFFIX}"));
    let (wanted, stamp) = (shell.read_file(&requirements)?, environment.join("installed.txt"));
    if !python.exists() || shell.read_file(&stamp).ok().as_ref() != Some(&wanted) {
        cmd!(shell, "python3 -m venv {environment}").run()?;
        cmd!(
            shell,
            "{python} -m pip install --quiet --disable-pip-version-check --no-compile -r {requirements}"
        )
        .run()?;
        shell.write_file(stamp, wanted)?;
    }
    // The environment imports the package from its source folder.
    let find_packages = "import sysconfig; print(sysconfig.get_path('purelib'))";
    let packages = PathBuf::from(cmd!(shell, "{python} -c {find_packages}").read()?);
    shell
        .write_file(packages.join("novu_agents.pth"), package.join("python").to_string_lossy().as_bytes())?;
    Ok(python)
}

/// Builds as `pip install` does, but without optimising.
fn build_wheel(shell: &Shell, python: &Path, folder: &Path) -> Result<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let with_maturin = python.parent().map(PathBuf::from).into_iter().chain(std::env::split_paths(&path));
    cmd!(
        shell,
        "{python} -m pip wheel --quiet --no-index --no-build-isolation --wheel-dir {folder} ./{PACKAGE}"
    )
    .env("PATH", std::env::join_paths(with_maturin)?)
    .env("MATURIN_PEP517_ARGS", "--profile dev")
    .run()?;
    shell.read_dir(folder)?.pop().context("pip built no wheel")
}
