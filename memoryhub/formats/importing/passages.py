"""Groups Markdown's blocks into passages that can stand alone, each with the headings above it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise

from memoryhub import limits
from memoryhub.formats.importing.markdown_blocks import Block, Shape, blocks_in
from memoryhub.formats.importing.prose import ends_sentence

# A short line in bold, or below that in italics, serves as a heading.
EMPHASISED = re.compile(r"(\*\*|__|\*|_)([^\W_][^*_\n:：]{0,40})\1")
BOLD_LEVEL, ITALIC_LEVEL = 7, 8
SEQUEL = re.compile(r"[*_]*(?:Why|How to apply)[*_]*:", re.IGNORECASE)
PROCEDURE = re.compile(r"\b(?:steps|procedure|how to|process|workflow|runbook)\b|步[骤驟]|流程", re.IGNORECASE)
ANNOTATION = re.compile(r"(?:^|[|;])\s*(observed|status|importance)\s*:([^|;]*)", re.IGNORECASE)
LIST_SHAPES = (Shape.BULLET, Shape.STEP, Shape.ROW)
END = Block(Shape.HEADING, 0)


@dataclass
class Passage:
    line: int
    parts: list[str]
    """Empty for a comment."""
    headings: tuple[Block, ...] = ()
    lead: str = ""
    annotations: dict[str, str] = field(default_factory=dict)
    is_bare_heading: bool = False

    @property
    def text(self) -> str:
        return "\n".join(self.parts)


@dataclass
class _Section:
    """Gathers what lies under one heading."""

    headings: tuple[Block, ...] = ()
    last: Passage | None = None
    steps: int = 0
    above: dict[str, str] = field(default_factory=dict)
    """From a comment above a bullet. It holds for those that follow without a blank line."""
    above_is_new: bool = False

    def add(self, block: Block) -> Iterator[Passage]:
        annotations = _annotations(block)
        if not block.text and annotations:
            self.above, self.above_is_new = (self.above if self.above_is_new else {}) | annotations, True
            return
        if not block.text:
            if block.comments and (self.last is None or self.last.parts):
                yield from self._begin(Passage(block.line, []))
            return
        if block.follows_blank and not self.above_is_new:
            self.above = {}
        self.above_is_new = False
        if not self._joins_last(block):
            self.steps = int(block.shape == Shape.STEP and self._is_procedure(block))
            text = f"1. {block.text}" if self.steps else block.text
            yield from self._begin(Passage(block.line, [text], self.headings, block.lead, self.above | annotations))

    def _begin(self, passage: Passage) -> Iterator[Passage]:
        if self.last:
            yield self.last
        self.last = passage

    def _joins_last(self, block: Block) -> bool:
        if not (self.last and self.last.parts):
            return False
        if block.shape == Shape.STEP and self.steps and block.lead == self.last.lead:
            self.steps += 1
            self.last.parts.append(f"{self.steps}. {block.text}")
        elif block.shape == Shape.CODE or SEQUEL.match(block.text):
            self.last.parts.append(block.text)
        else:
            return False
        return True

    def _is_procedure(self, block: Block) -> bool:
        return bool(block.lead or (self.headings and PROCEDURE.search(self.headings[-1].text)))


def passages_in(text: str) -> Iterator[Passage]:
    section = _Section()
    for block, following in pairwise(chain(_interpreted(blocks_in(text)), [END])):
        if block.shape not in (Shape.HEADING, Shape.RULE):
            yield from section.add(block)
            continue
        if section.last:
            yield section.last
        if block.text and following.shape == Shape.HEADING and following.level <= block.level:
            yield Passage(block.line, [block.text], is_bare_heading=True)
        above = tuple(heading for heading in section.headings if heading.level < (block.level or BOLD_LEVEL))
        section = _Section((*above, block) if block.text else above)
    if section.last:
        yield section.last


def _annotations(block: Block) -> dict[str, str]:
    return {name.lower(): value.strip() for comment in block.comments for name, value in ANNOTATION.findall(comment)}


def _interpreted(blocks: Iterable[Block]) -> Iterator[Block]:
    """Finds what people mean beyond Markdown's rules: lines that introduce a list, or that serve as headings."""
    lead = ""
    for block, following in pairwise(chain(blocks, [END])):
        if block.shape in LIST_SHAPES:
            yield replace(block, lead=block.lead or lead)
            continue
        lead = lead if block.comments and not block.text else ""
        if block.shape == Shape.HEADING and len(block.text) > limits.LABEL:
            yield replace(block, shape=Shape.PARAGRAPH)
        elif block.shape != Shape.PARAGRAPH:
            yield block
        elif following.shape in LIST_SHAPES and _introduces(block.text):
            lead = block.text
        else:
            yield _as_heading(block, following) or block


def _introduces(text: str) -> bool:
    return len(text) <= limits.LABEL and text.rstrip("*_").endswith((":", "：")) and not SEQUEL.match(text)


def _as_heading(block: Block, following: Block) -> Block | None:
    def level_of(candidate: Block) -> int:
        found = EMPHASISED.fullmatch(candidate.text)
        return 0 if not found or ends_sentence(found[2]) else BOLD_LEVEL if len(found[1]) == 2 else ITALIC_LEVEL

    level = level_of(block)
    if not level or not following.text or following.shape == Shape.HEADING or 0 < level_of(following) <= level:
        return None
    return replace(block, shape=Shape.HEADING, text=block.text.strip("*_"), level=level)
