"""Run it with `uvicorn server:app --port 4000`. It reads NOVU_SECRET_KEY and NOVU_API_URL."""

import os

from novu_agents import Bridge

from agent import create_agent

bridge = Bridge([create_agent()], store=os.environ.get("NOVU_AGENTS_STORE", "sqlite:agent.db"))
app = bridge.asgi
