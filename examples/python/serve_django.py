"""Set NOVU_SECRET_KEY, and run `gunicorn serve_django:app`. In a project, copy the view and its path."""

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.http import HttpRequest, HttpResponse
from django.urls import re_path
from django.views.decorators.csrf import csrf_exempt

from novu_agents import Bridge, BridgeRequest
from support_agent import helpdesk

bridge = Bridge([helpdesk])


@csrf_exempt
def novu(request: HttpRequest) -> HttpResponse:
    # `request.body` stops at 2.5 MB. One byte over the bridge's own limit is enough for it to refuse.
    body = request.read(64 * 1024 * 1024 + 1)
    method, query = request.META["REQUEST_METHOD"], request.GET.urlencode()
    response = bridge.handle(BridgeRequest(method=method, query=query, headers=request.headers, body=body))
    return HttpResponse(response.body, status=response.status, headers=response.headers)


urlpatterns = [re_path(r"^api/novu/?$", novu)]

settings.configure(ROOT_URLCONF=__name__, ALLOWED_HOSTS=["127.0.0.1", "localhost"])
app = get_wsgi_application()
