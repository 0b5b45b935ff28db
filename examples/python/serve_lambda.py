"""Set NOVU_SECRET_KEY, and make `serve_lambda.handler` the handler of a function with a URL.

It answers once the turn is over, so give the function a timeout that is long enough for a turn.
"""

from novu_agents import Bridge
from support_agent import helpdesk

handler = Bridge([helpdesk]).lambda_handler
