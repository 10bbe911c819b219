"""Claude's data export: its conversations, and the summaries that it keeps as memory."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

from memoryhub.formats.importing.base import Format, Options
from memoryhub.formats.importing.chats import NOT_A_CONVERSATION, Chat, Message, chat_records, lies_in_export
from memoryhub.formats.importing.documents import Document, memories_in
from memoryhub.formats.importing.files import File
from memoryhub.formats.importing.json.entries import Entry, entries, has_object, read_objects
from memoryhub.formats.importing.json.fields import as_list, as_object, as_text, first_of, moment
from memoryhub.formats.importing.records import Record, Skipped
from memoryhub.vocabulary import Source

MEMORY_FIELDS = frozenset({"conversations_memory", "project_memories"})
OTHER_PARTS = ("users.json", "projects.json")


def _is_other_part(file: File) -> bool:
    return file.path.name in OTHER_PARTS and lies_in_export(file)


def _recognises(file: File) -> bool:
    return _is_other_part(file) or has_object(file, lambda entry: entry.keys() & {"chat_messages", *MEMORY_FIELDS})


def _read(file: File, options: Options) -> Iterator[Record]:
    if _is_other_part(file):
        yield Skipped(place=str(file.path), reason=NOT_A_CONVERSATION)
    else:
        yield from read_objects(file, partial(_convert, cache(lambda: _project_names(file))))


def _convert(project_names: Callable[[], dict[str, str]], place: str, entry: dict[str, Any]) -> Iterator[Record]:
    if entry.keys() & MEMORY_FIELDS:
        return _memories(place, entry, project_names())
    chat = Chat(
        tool="claude",
        id=as_text(entry.get("uuid")),
        title=as_text(entry.get("name")),
        started_at=moment(entry.get("created_at")),
        changed_at=moment(entry.get("updated_at")),
        messages=(_message(as_object(message)) for message in as_list(entry.get("chat_messages"))),
    )
    return chat_records(place, chat)


def _message(message: dict[str, Any]) -> Message:
    # Where there are blocks, `text` also holds the reasoning and a notice for each use of a tool.
    blocks = [as_object(block) for block in as_list(message.get("content"))]
    said = [block.get("text") for block in blocks if block.get("type") in (None, "text", "voice_note")]
    if not any(said) and all(block.get("type") == "text" for block in blocks):
        said = [first_of(message, "text", "content")]
    pasted = [as_object(attachment).get("extracted_content") for attachment in as_list(message.get("attachments"))]
    sender = as_text(message.get("sender"))
    return Message(
        text="\n\n".join(filter(None, map(as_text, said + pasted))),
        speaker="user" if sender == "human" else sender,
        at=moment(message.get("created_at")),
        ref=as_text(message.get("uuid")),
    )


def _memories(place: str, entry: dict[str, Any], project_names: dict[str, str]) -> Iterator[Record]:
    summary = as_text(entry.get("conversations_memory"))
    yield from memories_in(Document(place=place, text=summary, fields={"source": Source.INFERRED}))
    for number, (project, text) in enumerate(as_object(entry.get("project_memories")).items(), 1):
        # The name goes beside the text, which is then the same with or without the list of projects.
        fields = {"source": Source.INFERRED, "metadata": {"project": project_names.get(project) or project}}
        yield from memories_in(Document(place=f"{place}.{number}", text=as_text(text), fields=fields))


def _project_names(file: File) -> dict[str, str]:
    listing = file.fellows.get(file.path.with_name("projects.json"))
    projects = (as_object(one.value) for one in (entries(listing) if listing else ()) if isinstance(one, Entry))
    return {as_text(project.get("uuid")): as_text(project.get("name")) for project in projects}


FORMAT = Format(name="claude", label="Claude", recognises=_recognises, read=_read)
