//! `cargo xtask bench` and `cargo xtask soak`: installs release builds and the peers, and runs `bench/`.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::suites::target_folder;

#[derive(clap::Args)]
pub struct Options {
    /// Passed on; `-- --help` lists them
    #[arg(last = true)]
    arguments: Vec<String>,
}

pub fn run(role: &str, Options { arguments }: &Options) -> Result<()> {
    let shell = Shell::new()?;
    shell.change_dir(crate::root());
    cmd!(shell, "cargo build --release -p novu-agents-bench -p novu-agents-node -p novu-agents-python")
        .run()?;
    let (release, folder) = (target_folder().join("release"), target_folder().join("bench"));
    shell.create_dir(&folder)?;
    for file in ["python/client.py", "node/client.mjs", "node/package.json"] {
        shell.copy_file(format!("bench/{file}"), &folder)?;
    }

    // The package is put together from its parts, so that pip does not build the library a second time.
    let python = folder.join("venv/bin/python");
    cmd!(shell, "python3 -m venv {folder}/venv").run()?;
    cmd!(
        shell,
        "{python} -m pip install --quiet --disable-pip-version-check -r bench/python/requirements.txt"
    )
    .run()?;
    let find_packages = "import sysconfig; print(sysconfig.get_path('purelib'))";
    let package = cmd!(shell, "{python} -c {find_packages}").read()? + "/novu_agents";
    shell.remove_path(&package)?;
    cmd!(shell, "cp -r bindings/python/python/novu_agents {package}").run()?;
    shell.copy_file(release.join("libnovu_agents_python.so"), format!("{package}/_native.abi3.so"))?;
    cmd!(shell, "{python} -m compileall -q {package}").run()?;

    crate::suites::node::install(&shell, "bindings/node")?;
    let pack = cmd!(shell, "npm pack --silent ./bindings/node --pack-destination {folder}");
    let tarball = pack.env("NOVU_AGENTS_ADDON", release.join("libnovu_agents_node.so")).read()?;
    let tarball = folder.join(tarball.lines().last().unwrap_or_default());
    shell.remove_path(folder.join("node_modules/novu-agents"))?;
    cmd!(
        shell,
        "npm --prefix {folder} install --silent --no-save --no-package-lock --ignore-scripts {tarball}"
    )
    .run()?;

    Ok(cmd!(shell, "{release}/novu-agents-bench {role} {folder} {arguments...}").run()?)
}
