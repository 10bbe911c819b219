"""Follows every link and sends every form, so that a new page is walked without being named here."""

from collections import Counter, deque
from html.parser import HTMLParser
from urllib.parse import parse_qs, urlencode, urljoin, urlsplit

from django.db import transaction
from django.urls import resolve, reverse

from memoryhub.models import Memory, Restore, Workspace
from tests.text.planting import MARKUP
from tests.web.pages import Forms

# How many addresses of one view are opened, for each set of parameters. Cards and memories come in many kinds.
VISITS = {"card": 40, "memory": 12, "conversation": 3, "import": 2, "agent": 2}
# A prompt escapes markup for the model that reads it, and these show one as it is sent.
SHOW_A_PROMPT = ("agent", "recall")


class Page(HTMLParser):
    def __init__(self, response):
        super().__init__()
        self.response, self.request = response, response.wsgi_request
        self.view = self.request.resolver_match.url_name
        self.links, self.typed, self.words, self.faults = [], set(), "", []
        self.feed(response.text)
        self.shows_markup = MARKUP in self.words
        if "<img planted" in response.text:
            self.faults.append("markup is not escaped")
        if "&lt;img planted" in self.words and self.view not in SHOW_A_PROMPT:
            self.faults.append("markup is escaped twice")

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        self.links += [attributes[name] for name in ("href", "hx-get") if attributes.get(name) and tag != "use"]
        if tag == "textarea" or (tag == "input" and attributes.get("type", "text") in ("text", "search")):
            self.typed.add(attributes.get("name"))
        if "planted" in attributes:
            self.faults.append(f"<{tag}> has a planted attribute")
        if (attributes.get("href") or "").startswith("javascript:"):
            self.faults.append("a link runs a script")

    def handle_data(self, data):
        self.words += data

    def forms(self):
        """Each way to send one, as it stands and with markup typed into it."""
        forms = Forms(self.response)
        for button in forms.buttons:
            pressed = {name: [button.attributes.get("value", "")]} if (name := button.attributes.get("name")) else {}
            data = {name: values for name, values in forms.values_of(button.form).items() if None not in values}
            action = urljoin(self.request.get_full_path(), button.form.get("action", ""))
            for sent in (data, data | {name: [MARKUP] for name in self.typed & data.keys()}):
                yield button.form.get("method", "get").lower(), action, sent | pressed


def pages(client, *starts, methods=("get", "post")):
    waiting, seen, visits = deque(("get", start, {}) for start in starts), set(), Counter()
    while waiting:
        method, address, data = waiting.popleft()
        path, query = urlsplit(address)[2:4]
        if not path.startswith(("/w/", "/backups/", "/account/", "/workspaces/")) or urlsplit(address).netloc:
            continue
        view, query = resolve(path).url_name, urlencode(data, doseq=True) if data else query
        shape = method, view, frozenset(parse_qs(query)), [MARKUP] in data.values()
        if (method, path, query) in seen or visits[shape] >= (1 if query else VISITS.get(view, 1)):
            continue
        seen.add((method, path, query))
        visits[shape] += 1
        response = client.get(f"{path}?{query}", follow=True) if method == "get" else _try_out(client, address, data)
        if response.get("Content-Type", "").startswith("text/html"):
            yield (page := Page(response))
            if method == "get":
                waiting += [("get", urljoin(page.request.get_full_path(), link), {}) for link in page.links]
                waiting += (form for form in page.forms() if form[0] in methods)
        else:
            response.close()


def _try_out(client, address, data):
    with transaction.atomic():
        response = client.post(address, data, follow=True)
        transaction.set_rollback(True)
    return response


def starts():
    """The inbox, and the pages to which no plain link leads."""
    slug, pair = Workspace.objects.get().slug, Memory.objects.filter(text__startswith="Deploys are on")
    ticked = {"memory": list(pair.values_list("id", flat=True))}
    return [
        reverse("inbox", args=[slug]),
        *(reverse(name, args=[slug], query=ticked) for name in ("merge_memories", "group_memories")),
        reverse("rewind_workspace", args=[slug], query={"to": "2020-01-01T00:00"}),
        reverse("restore_run", args=[Restore.objects.get().id]),
    ]
