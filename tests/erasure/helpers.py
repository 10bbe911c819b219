from django.apps import apps

from memoryhub.vocabulary import Lane
from memoryhub.worker.runner import run_next


def tables_holding(word):
    models = apps.get_app_config("memoryhub").get_models()
    return [model.__name__ for model in models if word in str(list(model.objects.values())).lower()]


def erase(team, memory, **query):
    team.admin.ok("DELETE", f"/memories/{memory['id']}", erase="true", **query)


def run_backup_jobs():
    while run_next(Lane.BACKUP):
        pass


def archive(caller, *texts, **fields):
    return caller.ok("POST", "/conversations", {"turns": [{"speaker": "Bo", "text": text} for text in texts], **fields})


def turns_of(caller, conversation):
    return [turn["text"] for turn in caller.ok("GET", f"/conversations/{conversation['id']}/turns")["items"]]
