"""Set NOVU_SECRET_KEY, and run `gunicorn serve_django:app`. In a project, put the path in `urls.py`."""

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import re_path

from novu_agents import Bridge
from novu_agents.django import view
from support_agent import helpdesk

bridge = Bridge([helpdesk])
urlpatterns = [re_path(r"^api/novu/?$", view(bridge))]

settings.configure(ROOT_URLCONF=__name__, ALLOWED_HOSTS=["127.0.0.1", "localhost"])
app = get_wsgi_application()
