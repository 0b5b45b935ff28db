use anyhow::bail;

use super::source::{Source, file_url, vendored};
use super::{Model, Project};

pub(super) fn project(model: Option<Model>, source: &Source) -> anyhow::Result<Project> {
    let (mut templates, extra, provider, example): (Vec<_>, _, _, _) = match model {
        None => (vec![template!("python/none", "agent.py")], "", "", None),
        Some(Model::PydanticAi) => (
            vec![template!("python/pydantic-ai", "agent.py"), template!("python/pydantic-ai", "stand_in.py")],
            "[pydantic-ai]",
            "pydantic-ai-slim[openai]\n",
            Some("openai:gpt-6.1-sol"),
        ),
        Some(Model::Langchain) => (
            vec![template!("python/langchain", "agent.py"), template!("python/langchain", "stand_in.py")],
            "[langchain]",
            "langchain-openai\n",
            Some("openai:gpt-6.1-sol"),
        ),
        Some(Model::OpenaiAgents) => (
            vec![
                template!("python/openai-agents", "agent.py"),
                template!("python/openai-agents", "stand_in.py"),
            ],
            "[openai-agents]",
            "",
            Some("gpt-6.1-sol"),
        ),
        Some(Model::AiSdk) => bail!("in Python, --model is pydantic-ai, langchain or openai-agents"),
    };
    templates.extend([
        template!("python", "shop.py"),
        template!("python", "server.py"),
        template!("python", "test_agent.py"),
        (".gitignore", ".venv/\n__pycache__/\nagent.db*\n"),
    ]);
    let ours = match source {
        Source::File(package) => format!("./{}{extra}", vendored(package)),
        Source::Download(url) => format!("novu-agents{extra} @ {url}"),
        Source::Checkout(folder) => {
            format!("novu-agents{extra} @ {}", file_url(&folder.join("bindings/python"))?)
        }
        Source::Git { url, commit } => {
            let commit = commit.as_ref().map_or_else(String::new, |commit| format!("@{commit}"));
            format!("novu-agents{extra} @ git+{url}{commit}#subdirectory=bindings/python")
        }
    };
    Ok(Project {
        templates,
        manifest: ("requirements.txt", format!("{ours}\n{provider}uvicorn\npytest\n")),
        parts: ["agent.py", "shop.py", "server.py", "test_agent.py"],
        install: "python3 -m venv .venv\n. .venv/bin/activate\npip install -r requirements.txt\npytest",
        command: "novu-agents",
        start: ". .venv/bin/activate\nuvicorn server:app --port 4000",
        model: example,
    })
}
