//! Uploading skills. The emulator fetches nothing, so every well-formed GitHub source exists.

use serde_json::{Value, json};

use super::connectors::connect;
use super::{Call, cut, data, length};
use crate::api::fields::{Field, Problems};
use crate::api_error::{ApiError, ApiResult};
use crate::json::{LooseJson, without_nulls};
use crate::world::World;

const CONTENT_CHARS: usize = 262_144;
const FOLDERS: usize = 50;
const TITLE_CHARS: usize = 64;

struct Skill {
    title: String,
    name: String,
    path: Option<String>,
}

pub(super) fn upload(world: &mut World, call: &Call) -> ApiResult {
    call.check(|problems, body| {
        problems.ids(body, &["integrationId"]);
        problems.object(&body.member("source"), source_rules);
    })?;
    let (id, source) = (call.text("integrationId"), &call.body["source"]);
    connect(world, call, id)?;
    let skills = skills_in(source).map_err(|problem| ApiError::new(400, problem))?;
    let known = &mut world.integrations.get_mut(id).ok_or_else(ApiError::internal)?.skills;
    let uploaded = skills.into_iter().map(|Skill { title, name, path }| {
        let first = || (format!("skill_{}", world.ledger.next_row_id()), 0);
        let (skill_id, version) = known.entry(cut(&title, TITLE_CHARS)).or_insert_with(first);
        *version += 1;
        let source = without_nulls(json!({"type": source["type"], "path": path, "name": name}));
        json!({"skillId": skill_id, "version": version.to_string(), "source": source})
    });
    data(json!({"skills": uploaded.collect::<Vec<_>>()}))
}

fn source_rules(problems: &mut Problems, source: &Field) {
    match source.value["type"].as_str() {
        Some("inline") => {
            let content = source.member("content");
            let fits = content.value.non_empty().is_some_and(|text| length(text) <= CONTENT_CHARS);
            problems.require(&content, fits, "must be a string of 1 to 262144 characters");
        }
        Some("github-url") => problems.ids(source, &["url"]),
        Some("github-repo") => {
            let skills = source.member("skills");
            problems.ids(source, &["repo"]);
            problems.optional_string_list(&skills);
            problems.require(
                &skills,
                (1..=FOLDERS).contains(&skills.value.items().len()),
                "must contain 1 to 50 elements",
            );
        }
        _ => {
            problems.require(&source.member("type"), false, "must be one of: inline, github-url, github-repo")
        }
    }
}

fn skills_in(source: &Value) -> Result<Vec<Skill>, &'static str> {
    if source["type"] == "inline" {
        let name = source["content"].as_str().and_then(front_matter_name);
        let name = name.ok_or("SKILL.md must open with front matter, between --- lines, that has a name")?;
        return Ok(vec![Skill { title: name.to_owned(), name: name.to_owned(), path: None }]);
    }
    if source["type"] == "github-url" {
        let skill = source["url"].as_str().and_then(skill_at);
        return Ok(vec![
            skill.ok_or("The URL must be https://github.com/owner/repo, optionally with /tree/ref/path")?,
        ]);
    }
    let repository = source["repo"].as_str().and_then(|repository| repository.split_once('/'));
    let (owner, _) = repository
        .filter(|(owner, name)| is_name(owner) && is_name(name))
        .ok_or("The repo must be owner/repo")?;
    let in_folder = |folder: &Value| {
        let name = folder.as_str().filter(|name| is_name(name)).ok_or("A skill must be a folder's name")?;
        Ok(Skill { title: format!("{owner}-{name}"), name: name.to_owned(), path: Some(name.to_owned()) })
    };
    source["skills"].items().iter().map(in_folder).collect()
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
}

fn skill_at(url: &str) -> Option<Skill> {
    let parts: Vec<_> = url.strip_prefix("https://github.com/")?.trim_end_matches('/').split('/').collect();
    let (owner, repository, path) = match parts.as_slice() {
        [owner, repository] => (owner, repository, &[][..]),
        [owner, repository, "tree", _, path @ ..] => (owner, repository, path),
        _ => return None,
    };
    let name = path.last().copied().unwrap_or(repository.trim_end_matches(".git"));
    (is_name(owner) && is_name(repository)).then(|| Skill {
        title: format!("{owner}-{name}"),
        name: name.to_owned(),
        path: (!path.is_empty()).then(|| path.join("/")),
    })
}

fn front_matter_name(content: &str) -> Option<&str> {
    let mut lines = content.trim_start_matches('\u{feff}').lines().map(str::trim_end);
    lines.next().filter(|line| *line == "---")?;
    let length = lines.clone().position(|line| line == "---")?;
    let name = lines.take(length).find_map(|line| line.strip_prefix("name:"))?.trim();
    let unquoted = ['"', '\''].into_iter().find_map(|quote| name.strip_prefix(quote)?.strip_suffix(quote));
    Some(unquoted.unwrap_or(name).trim()).filter(|name| !name.is_empty())
}
