from memoryhub.inference.local import ADAPTER
from training.corpus import read_contrasts, read_stores


def corrections_in(part):
    return {
        (store.lines[place].text, line.text)
        for store in read_stores(part)
        for line in store.lines
        for place in line.targets
    }


def test_the_corpus_reads_and_no_held_out_pair_is_trained_on():
    seen = (
        corrections_in("train") | corrections_in("calibration") | {(one.older, one.newer) for one in read_contrasts()}
    )
    held_out = corrections_in("held-out")

    assert (len(held_out) > 100, held_out & seen) == (True, set())


def test_the_adapter_is_small_enough_to_ship():
    assert ADAPTER.stat().st_size <= 20_000_000
