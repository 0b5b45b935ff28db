"""Set NOVU_SECRET_KEY, and run `uvicorn serve_fastapi:app`."""

from fastapi import FastAPI

from novu_agents import Bridge
from support_agent import helpdesk

bridge = Bridge([helpdesk])
app = FastAPI(lifespan=bridge.lifespan)
# The pattern takes the path with and without a last slash. `app.mount` would redirect one of them.
app.add_route("/api/novu{slash:path}", bridge.asgi)
