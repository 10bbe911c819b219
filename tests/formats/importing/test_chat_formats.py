from datetime import UTC, datetime

import pytest

from memoryhub import limits
from memoryhub.formats.importing.chatgpt import NOT_TO_REMEMBER
from memoryhub.formats.importing.chats import NO_MESSAGES, NOT_A_CONVERSATION
from memoryhub.formats.importing.records import Skipped
from tests.formats.importing.found import found_in

MAY = datetime(2023, 5, 24, tzinfo=UTC)


def node(parent, role, *parts, after=0, kind="text", **more):
    content = {"content_type": kind, "parts": list(parts)}
    message = {"author": {"role": role}, "content": content, "create_time": MAY.timestamp() + after, **more}
    return {"parent": parent, "message": message}


def said(conversation):
    return [(turn["speaker"], turn["text"]) for turn in conversation.fields["turns"]]


TREE = {
    "root": {"parent": None, "message": None},
    "hidden": node("root", "user", "About me", metadata={"is_visually_hidden_from_conversation": True}),
    "ask": node("hidden", "user", {"asset_pointer": "x"}, {"text": "Which knot?"}, kind="multimodal_text"),
    "think": node("ask", "assistant", "Hmm", kind="thoughts"),
    "call": node("think", "assistant", "search()", recipient="web"),
    "first": node("call", "assistant", "A bowline.\ue200cite\ue202turn0\ue201", after=1),
    "second": node("call", "assistant", "A hitch.", after=2),
}


@pytest.mark.parametrize(("current", "answer"), [("first", "A bowline."), (None, "A hitch."), ("lost", "A hitch.")])
def test_chatgpt_gives_what_was_shown_on_one_branch(tmp_path, current, answer):
    found = found_in(tmp_path, {"x.json": [{"id": "c1", "title": "Knots", "mapping": TREE, "current_node": current}]})
    [conversation] = found.conversations
    assert said(conversation) == [("user", "Which knot?"), ("assistant", answer)]
    assert (conversation.key, conversation.fields["turns"][0]["at"]) == ("chatgpt:c1", MAY)


@pytest.mark.parametrize("parents", [(None, None), ("b", "a")], ids=["no links", "a loop"])
def test_a_broken_tree_is_still_read(tmp_path, parents):
    mapping = {"b": node(parents[1], "assistant", "Hello", after=1), "a": node(parents[0], "user", "Hi")}
    [conversation] = found_in(tmp_path, {"x.json": {"mapping": mapping}}).conversations
    assert said(conversation) == [("user", "Hi"), ("assistant", "Hello")]


def test_an_export_in_parts_says_what_it_leaves_out(tmp_path):
    files = {
        "conversations-000.json": [{"id": "a"}, {"id": "b", "mapping": TREE}],
        "conversations-001.json": [{"id": "c", "mapping": TREE, "is_do_not_remember": True}],
        "message_feedback.json": [{"content": "{}"}],
    }
    found = found_in(tmp_path, files)
    assert [conversation.key for conversation in found.conversations] == ["chatgpt:b"]
    assert [reason for _, reason in found.reasons(Skipped)] == [NO_MESSAGES, NOT_TO_REMEMBER, NOT_A_CONVERSATION]


def test_claude_gives_what_was_said_and_pasted(tmp_path):
    blocks = [{"type": "thinking", "thinking": "Hmm"}, {"type": "text", "text": "It is a tern."}]
    messages = [
        {"sender": "human", "text": "What\0 bird?", "content": [], "attachments": [{"extracted_content": "Grey"}]},
        {"sender": "assistant", "text": "Hmm It is a tern.", "content": blocks},
        {"sender": "assistant", "text": "\u200b"},
    ]
    chats = [{"uuid": "u1", "created_at": "2023-05-24T00:00:00Z", "chat_messages": messages}, {"chat_messages": []}]
    found = found_in(tmp_path, {"x.json": chats})
    assert said(found.conversations[0]) == [("user", "What bird?\n\nGrey"), ("assistant", "It is a tern.")]
    assert [turn["at"] for turn in found.conversations[0].fields["turns"]] == [MAY, None]
    assert found.reasons(Skipped) == [("x.json#2", NO_MESSAGES)]


def test_long_turns_and_long_conversations_are_split(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "CONVERSATION_TURNS", 2)
    text = "字" * (2 * limits.TURN_TEXT + 1)
    found = found_in(tmp_path, {"x.json": [{"uuid": "u", "chat_messages": [{"sender": "human", "text": text}]}]})
    assert [conversation.key for conversation in found.conversations] == ["claude:u", "claude:u#2"]
    assert "".join(piece for one in found.conversations for _, piece in said(one)) == text


def test_claudes_summaries_become_memories(tmp_path):
    summary = "**Work context**\n\nInes builds boats.\n\n**Brief history**\n\n*Recent months*\n\nShe moved north."
    files = {
        "conversations.json": [],
        "memories.json": [{"conversations_memory": summary, "project_memories": {"p1": "- The hull is oak"}}],
        "projects.json": [{"uuid": "p1", "name": "Tern"}],
    }
    found = found_in(tmp_path, files)
    assert found.texts[:2] == ["Work context: Ines builds boats.", "Brief history › Recent months: She moved north."]
    assert found.memories[2].fields == {
        "text": "The hull is oak",
        "source": "inferred",
        "metadata": {"project": "Tern"},
    }
