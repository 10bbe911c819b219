"""Reads a page's forms as a browser would, so that a test sends what a person could."""

from dataclasses import dataclass
from html.parser import HTMLParser

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

HTMX = {"HX-Request": "true"}


def url(name, *arguments, **query):
    return reverse(name, args=["harbour", *arguments], query=query)


def count_queries(client, address):
    client.get(address)
    with CaptureQueriesContext(connection) as queries:
        assert client.get(address).status_code == 200
    return len(queries)


@dataclass
class Button:
    form: dict
    attributes: dict
    label: str = ""


@dataclass
class Control:
    form: dict
    name: str
    value: str = ""


class Forms(HTMLParser):
    def __init__(self, response):
        super().__init__()
        self.buttons, self.controls, self.form, self.reading = [], [], {}, None
        self.by_id = {}
        self.feed(response.text)

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        if tag == "form":
            self.form = self.by_id[attributes.get("id")] = attributes
        elif tag == "button":
            self.reading = Button(self.by_id.get(attributes.get("form", ""), self.form), attributes)
            self.buttons.append(self.reading)
        elif tag == "option" and ("selected" in attributes or self.controls[-1].value is None):
            self.controls[-1].value = attributes["value"]
        elif tag in ("input", "textarea", "select") and "name" in attributes:
            if attributes.get("type") in ("checkbox", "radio") and "checked" not in attributes:
                return
            form = {"id": attributes["form"]} if "form" in attributes else self.form
            value = None if tag == "select" else attributes.get("value", "").replace("\n", "")
            self.controls.append(Control(form, attributes["name"], value))
            self.reading = self.controls[-1] if tag == "textarea" else None

    def handle_data(self, data):
        if isinstance(self.reading, Button):
            self.reading.label += data
        elif self.reading:
            self.reading.value = data.removeprefix("\n").replace("\n", "\r\n")

    def handle_endtag(self, tag):
        self.reading = None

    def values_of(self, form):
        values = {}
        for control in self.controls:
            if control.form is form or control.form == {"id": form.get("id")}:
                values.setdefault(control.name, []).append(control.value)
        return values


def buttons(response):
    return [button.label for button in Forms(response).buttons]


def press(response, label, nth=0, **typed):
    """Submits the form of the button with this label, and follows where it leads."""
    forms = Forms(response)
    button = [button for button in forms.buttons if button.label == label][nth]
    data = forms.values_of(button.form) | typed
    if name := button.attributes.get("name"):
        data.setdefault(name, button.attributes["value"])
    return response.client.post(button.form.get("action", response.wsgi_request.get_full_path()), data, follow=True)
