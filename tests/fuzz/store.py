from django.core.management import call_command

from tests.backups.helpers import fill
from tests.cast import Team


def filled_store():
    """The throw-away database of `tests.settings`, with a row in every backed-up table."""
    call_command("migrate", verbosity=0)
    team = Team("Harbour")
    fill(team.admin.actor)
    return team
