"""What the engine says of a record that it leaves out, and of an import as a whole."""

from memoryhub.errors import Refusal
from memoryhub.formats.importing.records import Remark, gettext_noop

KNOWN = Remark(gettext_noop("It is already here."))
REPEATED = Remark(gettext_noop("Another record of this import says the same, or is a newer copy of it."))
OLDER = Remark(gettext_noop("A newer copy of it has been imported."))
CHANGED_HERE = Remark(gettext_noop("It has been changed here, and that change stays."))
DELETED_HERE = Remark(gettext_noop("It was deleted here, and stays deleted."))
ERASED_HERE = Remark(gettext_noop("It was erased here, and stays erased."))
GONE_HERE = Remark(gettext_noop("It was deleted or erased here, and does not come back."))
DELETED_THERE = Remark(gettext_noop("It is marked as deleted."))
TOO_MANY_TURNS = Remark(gettext_noop("With its new turns, the conversation would be too long."))

NO_RECORDS = Remark(gettext_noop("No record was found."))
NOTHING_NEW = Remark(
    gettext_noop("There is nothing new: each record is already here, or left out for the reason given.")
)
OLDER_SNAPSHOT = Remark(
    gettext_noop("This snapshot is older than the workspace. What has been changed or deleted since stays as it is.")
)
SECRETS_MASKED = Remark(gettext_noop("Secrets in conversations are masked. The rest of their words is kept."))
MORE_WARNINGS = Remark(gettext_noop("There are more warnings than are shown."))

SIGNS_OF_AGE = (OLDER, CHANGED_HERE, DELETED_HERE, ERASED_HERE, GONE_HERE)


def remark_of(refusal: Refusal) -> Remark:
    return Remark("%(cause)s", {"cause": str(refusal)})
