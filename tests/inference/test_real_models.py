"""The expected numbers are what `transformers` gives for the same files."""

import json
from pathlib import Path

import numpy as np
import pytest
from tokenizers import Tokenizer, Truncation

from memoryhub.inference.files import EMBEDDER, JUDGE, TOKENIZER, find_model
from memoryhub.inference.local import MOST_PAIR_TOKENS, Embedder
from memoryhub.inference.network import Network
from memoryhub.inference.tokenising import load_tokeniser

pytestmark = pytest.mark.models

TUESDAY, THURSDAY = "Deploys are on Tuesday", "Deploys are on Thursday"
PORTABLE, NO_INSTALL = "下載按鈕稱為 ZIP 可攜版", "下載按鈕稱為 ZIP 免安裝版"
# Long enough to be cut short, and to reach the judge's shared buckets for far distances.
LONG = "The ferry leaves at nine from the second pier. " * 18


def test_the_embedder_matches_the_reference(embedder):
    expected = [[-0.071016, -0.070091, -0.031270], [-0.124483, -0.049678, -0.015635], [0.126546, 0.020630, 0.053796]]

    in_floats = Embedder(find_model(EMBEDDER, None), in_int8=False)([TUESDAY, NO_INSTALL, LONG])

    assert in_floats[:, :3] == pytest.approx(np.array(expected), abs=1e-4)
    assert np.vecdot(embedder([TUESDAY, NO_INSTALL, LONG]), in_floats).min() > 0.995


def test_the_judges_base_matches_the_reference(judge):
    base = Network(find_model(JUDGE, None), most_tokens=MOST_PAIR_TOKENS, in_int8=False)
    pairs = [(TUESDAY, THURSDAY), (NO_INSTALL, PORTABLE), (LONG, "The ferry leaves at nine.")]
    expected = [[0.0015, 0.0379, 0.9605], [0.0129, 0.0596, 0.9275], [0.9498, 0.0245, 0.0257]]

    odds = np.exp(base.run(pairs))

    assert odds / odds.sum(axis=1, keepdims=True) == pytest.approx(np.array(expected), abs=1e-3)


def test_a_pairs_scores_do_not_depend_on_its_batch(judge):
    pairs = [(TUESDAY, THURSDAY), (NO_INSTALL, PORTABLE), ("Ann likes tea", "Ann likes hiking in the hills near Oslo")]

    assert np.exp(judge(pairs)) == pytest.approx(np.exp([judge([pair])[0] for pair in pairs]), abs=0.03)


def test_texts_that_are_shared_between_cores_keep_their_order(embedder):
    texts = [f"Pier {number}. " + LONG[: number * 37 % 200] for number in range(30)]

    together, alone = embedder(texts), np.array([embedder([text])[0] for text in texts])

    assert (together @ alone.T).argmax(axis=1).tolist() == list(range(30))


@pytest.mark.parametrize("name", ["EMBEDDING_MODEL", "JUDGE_MODEL"])
def test_sentencepiece_gives_the_ids_of_the_models_own_tokenizer(embedder, judge, settings, name):
    path = find_model(getattr(settings, name), None) / TOKENIZER
    ours, theirs = load_tokeniser(path, 64), Tokenizer.from_file(str(path)).compile()
    texts = [TUESDAY, NO_INSTALL, LONG, "  Zoë's  ＡＢＣ①\ncafé: 3.5 km ", (TUESDAY, PORTABLE), (LONG, TUESDAY)]

    assert [ours(text) for text in texts] == [
        list(theirs.encode(text, padding=None, truncation=Truncation(64)).ids) for text in texts
    ]


def test_odd_text_is_only_text(embedder, judge):
    odd = ["", "[SEP] </s> <pad>", "🦉" * 10_000, "\u202e\u200b"]

    outputs = [embedder(odd), judge(list(zip(odd, reversed(odd), strict=True)))]

    assert [(len(output), np.isfinite(output).all()) for output in outputs] == [(4, True)] * 2
    assert (len(embedder([])), len(judge([]))) == (0, 0)


CASES = [
    ((PORTABLE, NO_INSTALL), "conflict"),
    ((TUESDAY, THURSDAY), "conflict"),
    (("API port is 8443", "API port is now 9443"), "conflict"),
    (("The lobby screen dims after 5 minutes", "The lobby screen now dims after 20 minutes"), "conflict"),
    (("洗衣液从恒洁进货。", "洗衣液的供应商换成了蓝月。"), "conflict"),
    (("Refunds within 30 days", "Refunds within 14 days"), "conflict"),
    (("The agent may push to main", "The agent may not push to main"), "conflict"),
    (("Use npm for installing frontend dependencies.", "Frontend packages are installed with pnpm."), "conflict"),
    (("Her surname is An", "Her surname is Do"), "conflict"),
    (("The default branch is master.", "We renamed master to main."), "conflict"),
    (("The backend targets Python 3.11.", "The backend uses SQLAlchemy 2.0."), None),
    (("Production runs in AWS us-east-1.", "Production runs on EKS."), None),
    (("Noor knows Rust", "Noor moved to Canada"), None),
    (("Bo is an engineer at Acme", "Bo runs Acme's code hosting"), None),
    (("Ann lives in Portugal", "Ann lives in Lisbon"), None),
    (("Ann likes tea", "Ann likes hiking"), None),
    (("媽媽喜歡跳舞", "爸爸討厭喝湯"), None),
    (("I prefer Traditional Chinese", "我偏好繁體中文"), "merge"),
]
SEARCHES = [
    ("周五下午开预算会议", "預算"),
    ("日志放在D盘", "D盘"),
    ("我養了一隻小貓", "猫"),
    ("這個軟體要先更新", "软件"),
    ("Noor is allergic to peanuts", "which nuts make her ill?"),
    ("The office is closed on Sundays", "辦公室星期天開門嗎"),
]


def test_the_whole_product_with_its_models(hub, embedder, judge):
    hub.env["MEMORYHUB_MODEL_DIR"] = ""
    hub.serve()
    token = hub.token("--member", "ann", "--role", "reviewer")
    items = [{"text": text, "user_id": str(number)} for number, (texts, _) in enumerate(CASES) for text in texts]
    items += [{"text": text, "user_id": "searcher"} for text, _ in SEARCHES]
    hub.api(token, "POST", "/memories/batch", {"items": items})

    report = json.loads(hub.run("scan", "--json"))

    def recalled(query, user_id="searcher"):
        return [
            item["text"] for item in hub.api(token, "POST", "/recall", {"query": query, "user_id": user_id})["items"]
        ]

    cards = {card["user_id"]: card for card in hub.api(token, "GET", "/proposals")["items"]}
    assert (report["models"], report["judged_pairs"] > 0) == (True, True)
    assert {user: card["kind"] for user, card in cards.items()} == {
        str(n): kind for n, (_, kind) in enumerate(CASES) if kind
    }
    assert [recalled(query)[:1] for _, query in SEARCHES] == [[text] for text, _ in SEARCHES]
    assert recalled("history of volcanoes in Iceland") == []
    merge = cards[str(len(CASES) - 1)]
    hub.api(token, "POST", f"/proposals/{merge['id']}/decision", {"action": "approve", "keep": merge["memory_ids"][1]})
    assert recalled("Traditional Chinese", merge["user_id"]) == ["我偏好繁體中文"]
    assert "Traceback" not in hub.output()


def test_the_rows_of_a_table_and_the_items_of_a_list_do_not_conflict(hub, embedder, judge):
    hub.env["MEMORYHUB_MODEL_DIR"] = ""
    for file in sorted(Path(__file__).with_name("inputs").iterdir()):
        assert json.loads(hub.run("import", file, "--workspace", "Harbour", "--json"))["created"] >= 3

    report = json.loads(hub.run("scan", "--json"))

    hub.serve()
    assert (report["models"], report["judged_pairs"] > 0) == (True, True)
    assert hub.api(hub.token("--member", "ann", "--role", "reviewer"), "GET", "/proposals")["items"] == []
