"""Run it with `uvicorn server:app --port 4000`. It reads NOVU_SECRET_KEY and NOVU_API_URL."""

import os

from novu_agents import Bridge

from agent import create_agent

store = os.environ.get("NOVU_AGENTS_STORE", "sqlite:agent.db")
# On SIGTERM, running turns get 20 seconds. The next process takes over any that are left.
bridge = Bridge([create_agent()], store=store, shutdown_timeout=20)
app = bridge.asgi
