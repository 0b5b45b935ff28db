"""Set NOVU_SECRET_KEY, and run `gunicorn serve_flask:app`."""

from flask import Flask

from novu_agents import Bridge
from support_agent import helpdesk

bridge = Bridge([helpdesk])
app = Flask(__name__)
app.add_url_rule(
    "/api/novu", "novu", lambda: bridge.wsgi, methods=["GET", "POST", "OPTIONS"], strict_slashes=False
)
