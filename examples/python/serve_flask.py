"""Set NOVU_SECRET_KEY, and run `gunicorn --threads 8 serve_flask:app`.

Without threads, gunicorn kills a worker, and its turns, when one request stalls. For several workers, also
set NOVU_AGENTS_STORE, as in `sqlite:agent.db`.
"""

from flask import Flask

from novu_agents import Bridge
from support_agent import helpdesk

bridge = Bridge([helpdesk])
app = Flask(__name__)
app.add_url_rule(
    "/api/novu", "novu", lambda: bridge.wsgi, methods=["GET", "POST", "OPTIONS"], strict_slashes=False
)
