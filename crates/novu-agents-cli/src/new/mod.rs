//! `novu-agents new`: writes a project from the files in `templates/`.

/// A project's file and its text, from a folder of `templates/`.
macro_rules! template {
    ($folder:literal, $name:literal) => {
        ($name, include_str!(concat!("../../templates/", $folder, "/", $name)))
    };
}

mod node;
mod python;
mod rust;
mod source;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use clap::ValueEnum;
use novu_agents_protocol::management;
use serde_json::json;

use crate::{SUCCESS, output};
use source::Source;

/// The agent's identifier in the templates.
const PLACEHOLDER: &str = "my-agent";

#[derive(clap::Args)]
pub struct Options {
    /// The project's folder. Its last part is the agent's identifier, and no file in it is replaced
    name: PathBuf,
    /// The project's language; node is TypeScript
    #[arg(long)]
    language: Language,
    /// The framework that runs the agent's language model. Without one, plain handlers answer
    #[arg(long)]
    model: Option<Model>,
    /// Where the project gets novu-agents: a wheel, an npm tarball, a checkout or a git URL [default: where this
    /// command came from]
    #[arg(long, value_name = "SOURCE")]
    from: Option<String>,
    /// What pip or npm recorded, as the Python and Node packages pass it on.
    #[arg(long, hide = true)]
    installed_from: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Language {
    Python,
    Node,
    Rust,
}

#[derive(Clone, Copy, ValueEnum)]
enum Model {
    /// Pydantic AI, in Python
    PydanticAi,
    /// LangChain, in Python or Node
    Langchain,
    /// The OpenAI Agents SDK, in Python
    OpenaiAgents,
    /// The Vercel AI SDK, in Node
    AiSdk,
}

/// What differs between languages.
struct Project {
    /// Each file's path in the project, and its text.
    templates: Vec<(&'static str, &'static str)>,
    /// The file that names the dependencies.
    manifest: (&'static str, String),
    /// The README's rows for the agent, the shop, the server and the tests.
    parts: [&'static str; 4],
    /// Shell lines for the README.
    install: &'static str,
    command: &'static str,
    start: &'static str,
    /// A value of `MODEL`, if the project has a model.
    model: Option<&'static str>,
}

pub fn run(options: &Options) -> anyhow::Result<u8> {
    let identifier = identifier(&options.name)?;
    let source = match &options.from {
        Some(text) => Source::parse(text, options.language)?,
        None => Source::of_this_command(options.installed_from.as_deref(), options.language)?,
    };
    let project = match options.language {
        Language::Python => python::project(options.model, &source)?,
        Language::Node => node::project(options.model, &source)?,
        Language::Rust => rust::project(options.model, &source)?,
    };

    let readme = readme(&project, &source);
    let common = [("agent.toml", include_str!("../../templates/agent.toml")), ("README.md", &readme)];
    let named = project.templates.iter().chain(&common);
    let mut files = Vec::from_iter(
        named.map(|(path, text)| (path.to_string(), text.replace(PLACEHOLDER, &identifier).into_bytes())),
    );
    files.push((project.manifest.0.into(), project.manifest.1.into_bytes()));
    files.extend(source.vendored_files()?);
    write(&options.name, &files)?;

    let (folder, install) = (options.name.display(), project.install.replace('\n', "\n  "));
    output::say(&format!(
        "Wrote the agent `{identifier}` in {folder}. It gets novu-agents from {source}.\n\n\
         To install and test it, run this in that folder:\n\n  \
         {install}\n\nIts README.md says how to talk to it."
    ))?;
    Ok(SUCCESS)
}

fn identifier(folder: &Path) -> anyhow::Result<String> {
    let folder = std::path::absolute(folder).context("cannot find the current folder")?;
    let name = folder.file_name().context("name the project's folder, as in `support`")?.to_string_lossy();
    management::new_agent(json!({ "name": "Agent", "identifier": name })).map_err(|violations| {
        let reason = violations.first().map_or("is not valid", |violation| &violation.message);
        anyhow!("the folder's name, `{name}`, is the agent's identifier, which {reason}")
    })?;
    Ok(name.into_owned())
}

fn readme(project: &Project, source: &Source) -> String {
    let [agent, shop, server, tests] = project.parts;
    let files = format!(
        "| `{agent}` | The agent |\n| `{shop}` | Stands in for your own code |\n\
         | `{server}` | The server that Novu calls |\n| `{tests}` | Its tests |"
    );
    let model = project.model.map_or_else(String::new, |model| {
        format!(
            "\nA scripted stand-in plays the model until you name a real one. To do that, set `MODEL` to a name \
             such as `{model}`,\nand `OPENAI_API_KEY` to your key, and start the agent again. The tests \
             always use the stand-in.\n"
        )
    });
    include_str!("../../templates/README.md.in")
        .replace("{files}", &files)
        .replace("{dependency}", &source.explanation(project.manifest.0))
        .replace("{install}", project.install)
        .replace("{command}", project.command)
        .replace("{start}", project.start)
        .replace("{model}", &model)
}

/// Writes every file, or none.
fn write(folder: &Path, files: &[(String, Vec<u8>)]) -> anyhow::Result<()> {
    let names = files.iter().map(|(name, _)| name.as_str());
    let taken = Vec::from_iter(names.filter(|name| folder.join(name).symlink_metadata().is_ok()));
    ensure!(
        taken.is_empty(),
        "{} already has {}, so nothing was written; choose another folder",
        folder.display(),
        taken.join(", ")
    );
    let mut created = Vec::new();
    for (name, bytes) in files {
        let path = folder.join(name);
        let file = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create_new(&path));
        let written = file.and_then(|mut file| {
            created.push(path.clone());
            file.write_all(bytes)
        });
        if let Err(error) = written {
            for path in created {
                let _ = fs::remove_file(path);
            }
            bail!("cannot write {}: {error}; choose a folder that you can write to", path.display());
        }
    }
    Ok(())
}
