use anyhow::bail;
use serde_json::json;

use super::source::{Source, addon_beside, addon_name, addon_tarball, file_url, vendored};
use super::{Model, Project};

const START: &str = "node --import tsx server.ts";

pub(super) fn project(model: Option<Model>, source: &Source) -> anyhow::Result<Project> {
    let (mut templates, mut dependencies, example): (Vec<_>, _, _) = match model {
        None => (vec![template!("node/none", "agent.ts")], json!({}), None),
        Some(Model::AiSdk) => (
            vec![template!("node/ai-sdk", "agent.ts"), template!("node/ai-sdk", "stand-in.ts")],
            json!({ "@ai-sdk/openai": "^4.0.0", "ai": "^7.1.5", "zod": "^4.6.0" }),
            Some("gpt-6.1-sol"),
        ),
        Some(Model::Langchain) => (
            vec![template!("node/langchain", "agent.ts"), template!("node/langchain", "stand-in.ts")],
            json!({
                "@langchain/core": "^1.5.1",
                "@langchain/langgraph": "^1.7.5",
                "@langchain/openai": "^1.8.0",
                "langchain": "^1.6.7",
                "zod": "^4.6.0",
            }),
            Some("openai:gpt-6.1-sol"),
        ),
        Some(Model::PydanticAi | Model::OpenaiAgents) => bail!("in Node, --model is ai-sdk or langchain"),
    };
    templates.extend([
        template!("node", "shop.ts"),
        template!("node", "server.ts"),
        template!("node", "agent.test.ts"),
        ("tsconfig.json", include_str!("../../templates/node/tsconfig.json.in")),
        (".gitignore", "node_modules/\nagent.db*\n"),
    ]);

    let (main, addon) = match source {
        Source::File(package) => {
            let addon = addon_beside(package).map(|addon| format!("file:{}", vendored(&addon)));
            (format!("file:{}", vendored(package)), addon)
        }
        Source::Download(url) => (url.to_string(), Some(url.join(&addon_tarball())?.into())),
        // npm would only link to a folder, from which the adapters could not reach the project's packages.
        Source::Checkout(folder) => (format!("git+{}", file_url(folder)?), None),
        Source::Git { url, commit: None } => (format!("git+{url}"), None),
        Source::Git { url, commit: Some(commit) } => (format!("git+{url}#{commit}"), None),
    };
    dependencies["novu-agents"] = main.into();
    if let Some(addon) = addon {
        dependencies[addon_name()] = addon.into();
    }
    dependencies["tsx"] = "^4.23.0".into();
    dependencies.sort_all_objects();
    let manifest = json!({
        "private": true,
        "type": "module",
        "scripts": {
            "start": START,
            "test": "tsc && node --import tsx --test agent.test.ts",
        },
        "dependencies": dependencies,
        "devDependencies": { "@types/node": "^20.19.0", "typescript": "^7.1.2" },
    });
    Ok(Project {
        templates,
        manifest: ("package.json", format!("{manifest:#}\n")),
        parts: ["agent.ts", "shop.ts", "server.ts", "agent.test.ts"],
        install: "npm install\nnpm test",
        command: "npx --no novu-agents",
        start: START,
        model: example,
    })
}
