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
FIELD = re.compile(r"\*\*[^*\n]{1,40}(?:[:：]\*\*|\*\*[:：])")
SEQUEL = re.compile(r"[*_]*(?:Why|How to apply)[*_]*:", re.IGNORECASE)
PROCEDURE = re.compile(r"\b(?:steps|procedure|how to|process|workflow|runbook)\b|步[骤驟]|流程", re.IGNORECASE)
ANNOTATION = re.compile(r"(?:^|[|;])\s*(observed|status|importance)\s*:([^|;]*)", re.IGNORECASE)
LIST_SHAPES = (Shape.BULLET, Shape.STEP, Shape.ROW)


@dataclass
class Passage:
    line: int
    parts: list[str]
    """Empty for a comment."""
    headings: tuple[Block, ...] = ()
    lead: str = ""
    """The line that introduces its list."""
    annotations: dict[str, str] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return "\n".join(self.parts)


@dataclass
class _Section:
    """Gathers what lies under one heading."""

    headings: tuple[Block, ...] = ()
    last: Passage | None = None
    lead: str = ""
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
            self._take_lead(block)
            self.steps = int(block.shape == Shape.STEP and self._is_procedure())
            text = f"1. {block.text}" if self.steps else block.text
            yield from self._begin(Passage(block.line, [text], self.headings, self.lead, self.above | annotations))

    def _begin(self, passage: Passage) -> Iterator[Passage]:
        if self.last:
            yield self.last
        self.last = passage

    def _joins_last(self, block: Block) -> bool:
        if not (self.last and self.last.parts):
            return False
        if block.shape == Shape.STEP and self.steps:
            self.steps += 1
            self.last.parts.append(f"{self.steps}. {block.text}")
        elif block.shape == Shape.CODE or SEQUEL.match(block.text):
            self.last.parts.append(block.text)
        else:
            return False
        return True

    def _take_lead(self, block: Block) -> None:
        if block.shape not in LIST_SHAPES:
            self.lead = ""
        elif block.level and self.last and len(self.last.parts) == 1:
            self.lead, self.last = self.last.text, None

    def _is_procedure(self) -> bool:
        return bool(self.lead or (self.headings and PROCEDURE.search(self.headings[-1].text)))


def passages_in(text: str) -> Iterator[Passage]:
    section = _Section()
    for block in _interpreted(blocks_in(text)):
        if block.shape not in (Shape.HEADING, Shape.RULE):
            yield from section.add(block)
            continue
        if section.last:
            yield section.last
        above = tuple(heading for heading in section.headings if heading.level < (block.level or BOLD_LEVEL))
        section = _Section((*above, block) if block.text else above)
    if section.last:
        yield section.last


def _annotations(block: Block) -> dict[str, str]:
    return {name.lower(): value.strip() for comment in block.comments for name, value in ANNOTATION.findall(comment)}


def _interpreted(blocks: Iterable[Block]) -> Iterator[Block]:
    """Finds what people mean beyond Markdown's rules. An item gets a level if the paragraph before introduces it."""
    introduced = False
    for block, following in pairwise(chain(blocks, [Block(Shape.RULE, 0)])):
        lines = block.text.split("\n")
        if block.shape == Shape.HEADING and len(block.text) > limits.LABEL:
            yield replace(block, shape=Shape.PARAGRAPH)
        elif block.shape != Shape.PARAGRAPH:
            yield replace(block, level=1) if introduced and block.shape in LIST_SHAPES else block
        elif heading := _as_heading(block, following):
            yield heading
        elif all(map(FIELD.match, lines)):
            yield from (replace(block, line=block.line + index, text=line) for index, line in enumerate(lines))
        else:
            yield block
        introduced = block.shape == Shape.PARAGRAPH and _introduces(lines[-1] if len(lines) == 1 else "")


def _introduces(line: str) -> bool:
    return len(line) <= limits.LABEL and line.rstrip("*_").endswith((":", "：")) and not SEQUEL.match(line)


def _as_heading(block: Block, following: Block) -> Block | None:
    def level_of(candidate: Block) -> int:
        found = EMPHASISED.fullmatch(candidate.text)
        return 0 if not found or ends_sentence(found[2]) else BOLD_LEVEL if len(found[1]) == 2 else ITALIC_LEVEL

    level = level_of(block)
    if not level or not following.text or following.shape == Shape.HEADING or 0 < level_of(following) <= level:
        return None
    return replace(block, shape=Shape.HEADING, text=block.text.strip("*_"), level=level)
