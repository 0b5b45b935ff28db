"""A Django site with a pool of four connections, which its pages and two agents share."""

import os

from asgiref.sync import sync_to_async
from django.conf import settings
from django.core.asgi import get_asgi_application
from django.core.wsgi import get_wsgi_application
from django.db import connection, transaction
from django.http import JsonResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt

from novu_agents import Agent, Bridge, BridgeRequest, Client
from novu_agents.django import view
from support import AGENT, HELLO

database = {
    "ENGINE": "django.db.backends.postgresql",
    "HOST": "127.0.0.1",
    "PORT": os.environ["POSTGRES_PORT"],
    "USER": "agent",
    "NAME": "postgres",
    "OPTIONS": {"pool": {"min_size": 4, "max_size": 4}},
}
settings.configure(
    ROOT_URLCONF=__name__,
    ALLOWED_HOSTS=["127.0.0.1"],
    SECRET_KEY="test",
    DATABASES={"default": database},
    MIDDLEWARE=["django.middleware.csrf.CsrfViewMiddleware"],
)
helpdesk, sales, client = Agent(AGENT), Agent("sales"), Client()
plain, awaiting = Bridge([helpdesk], client=client), Bridge([sales], client=client)


def save(text):
    with connection.cursor() as cursor:
        cursor.execute("INSERT INTO heard VALUES (%s) RETURNING text", [text])
        return cursor.fetchone()[0]


@plain.use
def atomic(ctx, next):
    with transaction.atomic():
        next()


@helpdesk.on_message
def answer(ctx):
    saved = save(ctx.message.text)
    if saved == "fail":
        raise LookupError
    if saved == "slow":
        ctx.reply("Wait")
    return f"Saved {saved}"


@sales.on_message
async def answer_async(ctx):
    return f"Saved {await sync_to_async(save)(ctx.message.text)}"


def count(request):
    with connection.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM heard")
        return JsonResponse(cursor.fetchone()[0], safe=False)


def reply(request):
    return JsonResponse(client.send_reply(AGENT, HELLO) is not None, safe=False)


@csrf_exempt
def run(request):
    plain.run(plain.accept(BridgeRequest(headers=request.headers, body=request.body)).delivery)
    return JsonResponse({})


urlpatterns = [
    path("api/novu", view(plain)),
    path("api/sales", view(awaiting)),
    *(path(page.__name__, page) for page in (count, reply, run)),
]
wsgi, asgi = get_wsgi_application(), get_asgi_application()
