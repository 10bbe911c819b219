from importlib import import_module

from django.apps import AppConfig
from django.utils.translation import gettext

from memoryhub import vocabulary


class MemoryhubConfig(AppConfig):
    name = "memoryhub"

    def ready(self) -> None:
        import_module("memoryhub.review.kinds")
        from memoryhub.core import engines
        from memoryhub.screening import reader

        # Screening is plain Python, and only the settings know where the models are.
        reader.load = engines.reader
        vocabulary.translator = gettext
