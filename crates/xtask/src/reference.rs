//! `cargo xtask reference`: each language's API reference as HTML, under `target/reference`.

use std::path::Path;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::api::{Languages, tools};
use crate::suites::target_folder;

/// Fills a folder.
type Writer = fn(&Shell, &Path) -> Result<()>;

/// A language, the system tool that it needs, its writer, and its first page.
const WRITERS: [(&str, &str, Writer, &str); 5] = [
    ("rust", "cargo", rust, "novu_agents/index.html"),
    ("python", "python3", python, "index.html"),
    ("node", "node", node, "index.html"),
    ("swift", "docc", swift, "documentation/novuagents/index.html"),
    ("kotlin", "mvn", kotlin, "index.html"),
];

pub fn run(languages: &Languages) -> Result<()> {
    let shell = Shell::new()?;
    shell.change_dir(crate::root());
    let (mut summary, mut is_green) = (String::new(), true);
    for (language, tool, write, page) in WRITERS.into_iter().filter(|writer| languages.includes(writer.0)) {
        let folder = shell.create_dir(target_folder().join("reference"))?.join(language);
        shell.remove_path(&folder)?;
        let verdict = if shell.cmd(tool).arg("--help").quiet().output().is_err() {
            format!("SKIPPED: `{tool}` is not installed")
        } else if let Err(error) = write(&shell, &folder) {
            is_green = false;
            format!("FAILED: {error:#}")
        } else {
            folder.join(page).display().to_string()
        };
        summary += &format!("\n{language:<8}{verdict}");
    }
    println!("{summary}");
    ensure!(is_green, "not every reference was written");
    Ok(())
}

fn rust(shell: &Shell, folder: &Path) -> Result<()> {
    let pages = target_folder().join("doc");
    shell.remove_path(&pages)?;
    tools::cargo_doc(shell).env("RUSTDOCFLAGS", "--deny warnings").run()?;
    Ok(std::fs::rename(pages, folder)?)
}

fn python(shell: &Shell, folder: &Path) -> Result<()> {
    // pdoc imports the package.
    tools::built("python", "bindings/python/python/novu_agents/_native.abi3.so")?;
    let python = tools::python(shell)?;
    Ok(cmd!(shell, "{python} tests/api/tools/document_python.py {folder}")
        .env("PYTHONPATH", "bindings/python/python")
        .run()?)
}

fn node(shell: &Shell, folder: &Path) -> Result<()> {
    tools::node_declarations(shell)?;
    Ok(cmd!(shell, "node tests/api/tools/node_modules/typedoc/bin/typedoc --out {folder}")
        .args(["--tsconfig", "tests/api/tools/tsconfig.json"])
        .run()?)
}

fn swift(shell: &Shell, folder: &Path) -> Result<()> {
    let symbols = tools::swift_symbols(shell)?;
    Ok(cmd!(shell, "docc convert --additional-symbol-graph-dir {symbols} --output-path {folder}")
        .args(["--fallback-display-name", "NovuAgents", "--fallback-bundle-identifier", "dev.novuagents"])
        .run()?)
}

fn kotlin(shell: &Shell, folder: &Path) -> Result<()> {
    tools::maven(shell, "dokka:dokka", folder)
}
