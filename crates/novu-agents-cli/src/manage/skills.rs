//! `novu-agents skills`.

use std::path::PathBuf;

use novu_agents::{GithubRepoSkills, GithubUrlSkill, SkillSource, UploadedSkill, Violation};
use novu_agents_protocol::management::skill_upload;
use serde_json::json;

use super::connector::ConnectorFlags;
use super::{Common, InvalidInput, print, warn};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Upload a skill to your account at a model provider. A title that exists gets a new version
    Upload {
        #[command(flatten)]
        source: Source,
        /// With --repo, a folder that holds a SKILL.md; repeat it for more
        #[arg(long = "folder", value_name = "NAME", value_delimiter = ',', conflicts_with_all = ["file", "url"])]
        folders: Vec<String>,
        /// Check the skill, and send nothing
        #[arg(long)]
        check: bool,
        #[command(flatten)]
        connector: ConnectorFlags,
    },
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Source {
    /// A SKILL.md. No other file goes with it
    file: Option<PathBuf>,
    /// A skill's folder in a public GitHub repository
    #[arg(long)]
    url: Option<String>,
    /// A public GitHub repository that holds several
    #[arg(long, value_name = "OWNER/REPO", requires = "folders")]
    repo: Option<String>,
}

impl Source {
    /// Checked before the connector is looked for, so that a mistake leaves no new one behind.
    fn read(self, folders: Vec<String>) -> Result<SkillSource, InvalidInput> {
        let (place, source) = match (self.file, self.url) {
            (Some(mut file), _) => {
                if file.is_dir() {
                    warn("Novu takes only a folder's SKILL.md; upload a skill of several files from GitHub");
                    file.push("SKILL.md");
                }
                (file.display().to_string(), SkillSource::from_path(file))
            }
            (_, Some(url)) => ("--url".into(), Ok(GithubUrlSkill::new(url).into())),
            _ => ("--repo".into(), Ok(GithubRepoSkills::new(self.repo.unwrap_or_default(), folders).into())),
        };
        let checked = source.map_err(|violation| vec![violation]).and_then(|source| {
            skill_upload(json!({"integrationId": "not yet known", "source": source})).map(|_| source)
        });
        let placed = |Violation { rule, message, .. }| Violation::new(rule, &place, message);
        checked.map_err(|violations| InvalidInput(violations.into_iter().map(placed).collect()))
    }
}

pub async fn run(command: Command, common: &Common) -> anyhow::Result<()> {
    let Command::Upload { source, folders, check, connector } = command;
    let source = source.read(folders)?;
    if check {
        return print::result(common.json, &source, "The skill is valid.");
    }
    let client = common.client()?;
    let found = connector.find(&client, connector.provider.as_deref().unwrap_or("anthropic"), None).await?;
    let uploaded = client.skills().upload(&found.id, source).await?;
    let lines = String::from_iter(uploaded.iter().map(describe));
    print::result(
        common.json,
        &uploaded,
        &format!("Uploaded. For --skill, or `skills` in agent.toml:\n{lines}"),
    )
}

fn describe(skill: &UploadedSkill) -> String {
    let source = json!(skill.source);
    let name = source["name"].as_str().or(source["path"].as_str()).unwrap_or_default();
    let version = skill.version.as_ref().map(|version| format!("(version {version})")).unwrap_or_default();
    format!("\n  {}", print::one_line(&format!("custom:{} {name} {version}", skill.skill_id)))
}
