"""Text handling that serves English and Chinese alike."""

from memoryhub.language.analyser import query_terms, required_terms, terms
from memoryhub.language.budget import estimate_tokens
from memoryhub.language.differences import Segment, diff
from memoryhub.language.repeats import normalise

__all__ = ["Segment", "diff", "estimate_tokens", "normalise", "query_terms", "required_terms", "terms"]
