"""Rewrites stored backups without what has been erased since they were made."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from django.db import transaction
from django.utils import timezone

from memoryhub.backups.catalogue import announce_replacement, current_plan, require_same_file, settle_replacements
from memoryhub.backups.copying import copy_ledger, fetched, sync_copies
from memoryhub.backups.databases import as_default
from memoryhub.backups.erased import backups_with_erased_content, files_with_erased_content
from memoryhub.backups.failures import message_of
from memoryhub.backups.locking import exclusively
from memoryhub.backups.tables import latest_schema
from memoryhub.backups.verifying import reloaded
from memoryhub.backups.writing import partial_file, prove_file, publish, write_file
from memoryhub.core import jobs
from memoryhub.core.access import SCHEDULE, Author
from memoryhub.erasure.ledger import erased_until
from memoryhub.erasure.replay import replay_erasures
from memoryhub.errors import Refusal
from memoryhub.models import Backup, Withdrawal
from memoryhub.vocabulary import ActorKind, JobKind

logger = logging.getLogger(__name__)


def request_rewrite(*, author: Author) -> None:
    jobs.enqueue(JobKind.REWRITE, author.name)


def run_rewrite_job(key: str) -> None:
    """The key is the name of the person who asked, or empty."""
    rewrite_backups(author=Author(kind=ActorKind.MEMBER, name=key) if key else SCHEDULE)


def rewrite_backups(*, author: Author) -> None:
    """Each file takes the backup lock anew, so that others get their turn."""
    copy_ledger()
    # A backup that is under way may hold the words too.
    with exclusively():
        holders = backups_with_erased_content()
    for listed in holders:
        with exclusively():
            # While it waited, it may have been removed or rewritten.
            backup = next((one for one in backups_with_erased_content() if one == listed), None)
            # If only its copies hold the words, a sound file will replace them as it is.
            if backup and (not backup.is_good or files_with_erased_content().contains(backup)):
                _rewrite_or_note_why_not(backup, author)
    with exclusively():
        sync_copies()
        _note_copies_not_replaced()


def _note_copies_not_replaced() -> None:
    if cause := "\n".join(current_plan().copy_failures):
        waiting = Backup.objects.filter(pk__in=[backup.id for backup in backups_with_erased_content()])
        waiting.exclude(pk__in=files_with_erased_content().values("pk")).update(rewrite_error=cause)


def _rewrite_or_note_why_not(backup: Backup, author: Author) -> None:
    try:
        _rewrite(backup, author)
    except Exception as error:
        backup.rewrite_error = message_of(error)
        backup.save(update_fields=["rewrite_error"])
        logger.error("Cannot rewrite %s: %s", backup.file_name, backup.rewrite_error)
    settle_replacements()


def _rewrite(backup: Backup, author: Author) -> None:
    new = Backup(file_name=backup.file_name)
    with _sound_file_of(backup) as old, partial_file(new) as partial:
        clean_until = _write_without_the_erased(old, new, partial)
        prove_file(new, partial)
        new.erased_until = clean_until
        announce_replacement(backup, new, author=author)
        publish(new, partial)


def _write_without_the_erased(old: Path, new: Backup, partial: Path) -> datetime:
    """Returns until when the new file reflects every erasure."""
    with reloaded(old) as (verification, scratch), as_default(scratch):
        began = timezone.now()
        replay_erasures()
        _forget_names_of_documents()
        with transaction.atomic():
            write_file(new, partial, scratch, latest_schema(), snapshot_at=verification.manifest.snapshot_at)
        return erased_until(began)


def _forget_names_of_documents() -> None:
    """A withdrawal holds one until it is checked, and its words may be erased. A restore goes by its digest."""
    for withdrawal in Withdrawal.objects.filter(target__has_key="source_ref"):
        del withdrawal.target["source_ref"]
        withdrawal.save(update_fields=["target"])


@contextmanager
def _sound_file_of(backup: Backup) -> Iterator[Path]:
    """Its own or, if that is lost or damaged, a copy."""
    try:
        require_same_file(backup)
    except Refusal:
        copy = backup.copies.filter(place__in=current_plan().copy_addresses).order_by("-is_sound").first()
        if copy is None:
            raise
        with fetched(copy) as path:
            yield path
    else:
        yield backup.path
