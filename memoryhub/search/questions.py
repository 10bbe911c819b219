"""What a query asks: its separate questions, and which of its words matter."""

import re

from memoryhub.language import query_terms

# Each question costs a search, so a query with more than these is searched whole.
MOST_QUESTIONS = 3
# When a query asks something, its other sentences are background.
BACKGROUND_WEIGHT = 0.5
# These say how a question is put rather than what it is about.
FRAMING = frozenset(query_terms("kind type sort many much often both ever also other during after before recently"))
FRAMING_WEIGHT = 0.2

_QUESTION_END = re.compile(r"(?<=？)|(?<=\?)(?![!-~])")
_SENTENCE_END = re.compile(r"(?<=[。！？\n])|(?<=[.!?])(?![!-~])")


def questions_in(query: str) -> list[str]:
    """Each question with the sentences that lead up to it. What follows the last question stays with it."""
    *questions, rest = _QUESTION_END.split(query)
    if not 1 < len(questions) <= MOST_QUESTIONS:
        return [query]
    return [*questions[:-1], questions[-1] + rest]


def emphases(query: str) -> dict[str, float]:
    """The query's terms, each with a weight of up to 1."""
    sentences = [sentence for sentence in _SENTENCE_END.split(query) if sentence.strip()]
    questions = [sentence for sentence in sentences if sentence.endswith(("?", "？"))]
    asked = set(query_terms(" ".join([*questions, sentences[-1]]) if questions else query))
    return {
        term: FRAMING_WEIGHT if term in FRAMING else 1.0 if term in asked else BACKGROUND_WEIGHT
        for term in query_terms(query)
    }
