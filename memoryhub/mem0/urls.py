"""A closing slash is optional, and the last route takes the rest, because a redirect would break the client."""

from django.urls import re_path

from memoryhub.mem0 import adding, changing, reading
from memoryhub.mem0.routing import no_such_route, route

# The self-hosted server has the platform's routes without their version.
MEMORIES = r"^(?:v1/)?memories"
MEMORY = rf"{MEMORIES}/(?P<memory_id>[^/]+)"

urlpatterns = [
    re_path(r"^v1/ping/?$", route(GET=reading.ping)),
    re_path(r"^v3/memories/add/?$", route(POST=adding.add)),
    re_path(r"^(?:v3/memories/)?search/?$", route(POST=reading.search)),
    re_path(r"^v3/memories/?$", route(POST=reading.get_all)),
    re_path(rf"{MEMORIES}/?$", route(GET=reading.get_all, POST=adding.add, DELETE=changing.delete_all)),
    re_path(rf"{MEMORY}/?$", route(GET=reading.get, PUT=changing.update, DELETE=changing.delete)),
    re_path(rf"{MEMORY}/history/?$", route(GET=reading.history)),
    re_path(r"^v1/batch/?$", route(PUT=changing.batch_update, DELETE=changing.batch_delete)),
    re_path(r"^v1/feedback/?$", route(POST=changing.feedback)),
    re_path(r"^v1/entities/?$", route(GET=reading.entities)),
    re_path(r"^v2/entities/(?P<type>[^/]+)/(?P<name>[\s\S]+?)/?$", route(DELETE=changing.delete_entity)),
    re_path("", no_such_route),
]
