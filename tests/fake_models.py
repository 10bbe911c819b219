"""Stand-ins for the models, for tests of everything around them."""

import zlib

import numpy as np

from memoryhub.detect.judging import Lead
from memoryhub.errors import Unavailable

TOPICS = [("cat", "kitten", "貓"), ("ferry", "boat"), ("tea",), ("deploy",)]


def vector_of(text, size=64):
    """Texts on one topic are close; any other text has a direction of its own."""
    own = np.random.default_rng(zlib.crc32(text.encode())).normal(size=size)
    vector = own / np.linalg.norm(own)
    for number, words in enumerate(TOPICS):
        vector[number] += 3 * any(word in text.lower() for word in words)
    return (vector / np.linalg.norm(vector)).astype(np.float32)


class FakeEmbedder:
    def __init__(self, size=64):
        self.size, self.seen, self.refused = size, [], set()

    def __call__(self, texts):
        if self.refused & set(texts):
            raise Unavailable("The embedder failed.")
        self.seen += texts
        return np.array([vector_of(text, self.size) for text in texts])


class FakeJudge:
    """Shortlists close neighbours, and says what a test has told it to."""

    def __init__(self):
        self.verdicts, self.seen = {}, []

    def shortlist(self, text, neighbours, rarity):
        return [Lead(number, one.similarity) for number, one in enumerate(neighbours) if one.similarity > 0.7]

    def judge_pairs(self, pairs, entail):
        self.seen += [(pair.older, pair.newer) for pair in pairs]
        return [self.verdicts.get((pair.older, pair.newer)) for pair in pairs]
