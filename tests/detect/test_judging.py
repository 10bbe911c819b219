import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memoryhub.detect.judging import Comparison, Neighbour, judge_pairs, shortlist
from memoryhub.detect.verdicts import Relation, Rule

ENTAILS, SILENT, CONTRADICTS = (0.98, 0.01, 0.01), (0.01, 0.98, 0.01), (0.01, 0.01, 0.98)
SHOWN = 0.5


class FakeJudge:
    """Gives one answer to the first round of questions and, if told, another to the second."""

    def __init__(self, first, second=None):
        self.answers = [first, second or first]
        self.rounds = []

    def __call__(self, pairs):
        answer = self.answers[len(self.rounds)]
        self.rounds.append(list(pairs))
        return np.array([answer] * len(pairs), np.float32)


def verdict_on(older, newer, judge, similarity=0.7):
    (verdict,) = judge_pairs([Comparison(older, newer, similarity)], judge)
    return verdict


def shown(verdict):
    return verdict.relation if verdict and verdict.confidence >= SHOWN else None


@pytest.mark.parametrize(
    ("older", "newer", "rule", "differences"),
    [
        ("Ann is a keen gardener", "Ann can't stand gardening", Rule.NEGATION, ("", "can't stand")),
        ("Ann sold the van after 3 years of repairs", "Ann sold it after 8 years", Rule.NUMBER, ("3 years", "8 years")),
        ("The fair is planned for 2 May", "The fair slipped to 9 June", Rule.DATE, ("2 May", "9 June")),
        ("Ann has a parrot named Kiwi", "Ann's parrot is called Mango", Rule.VALUE, ("Kiwi", "Mango")),
        ("Ann is the treasurer", "Bo is the treasurer", Rule.VALUE, ("Ann", "Bo")),
        ("Ann wants short notes", "Ann asks for long notes", Rule.OPPOSITE, ("short", "long")),
        ("Ann is vegan", "Ann adores bacon", Rule.INCOMPATIBLE, ("vegan", "adores bacon")),
        ("讀書會的地點是新竹", "讀書會改在嘉義舉行", Rule.CHANGED, ("新竹", "嘉義舉行")),
        ("小安的电话是 5550101", "小安换号码了，现在是 5550199", Rule.CHANGED, ("5550101", "5550199")),
    ],
)
def test_a_contradiction_is_explained(older, newer, rule, differences):
    verdict = verdict_on(older, newer, FakeJudge(CONTRADICTS))

    assert (shown(verdict), verdict.rule, verdict.differences) == (Relation.CONFLICT, rule, differences)


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("Ann died in Porto", "Bo passed away in Turin"),
        ("Ann lives in Porto", "Ann's sister lives in Turin"),
        ("Service alpha listens on 8001", "Service beta listens on 8002"),
        ("Ticket 101 was closed", "Ticket 102 was closed"),
        ("Ann closed ticket 101", "Ann closed ticket 102"),
        ("The meeting on Monday is in Porto", "The meeting on Friday is in Turin"),
        ("Ann likes tea", "Ann likes hiking"),
        ("Ann likes tea", "Ann doesn't like coffee"),
        ("Ann never drinks tea", "Ann doesn't drink at parties"),
        ("Ann has two cats", "Ann has three bikes"),
        ("Ann swam 2 km on Monday", "Ann swam 3 km on Friday"),
        ("Ann runs on Monday", "Ann runs on Thursday"),
        ("We use Redis for caching", "We use Kafka for events"),
        ("Ann lived in Porto as a child", "Ann lives in Turin"),
        ("A man is cooking", "A man is singing"),
        ("Is the port 8443?", "The port is 9443"),
        ("媽媽喜歡跳舞", "爸爸討厭喝湯"),
        ("我堂哥的老家是宜蘭", "我堂哥在台中上班"),
        ("我姑姑身高160公分", "我侄女身高150公分"),
        ("前台用红色", "后台用蓝色"),
        ("The user lives in Porto", "小安住在台中"),
    ],
)
def test_what_can_both_hold_is_no_conflict_whatever_the_judge_says(older, newer):
    assert shown(verdict_on(older, newer, FakeJudge(CONTRADICTS))) is None


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("Ann was born in Porto", "Bo was born in Porto"),
        ("Ann met Bo at the fair", "Ann met Cy at the fair"),
        ("Ann manages Bo", "Bo manages Ann"),
        ("Ann was a nurse", "Ann is a nurse"),
        ("Agents may rebase", "Agents must rebase"),
        ("Alert when x > 5", "Alert when x >= 5"),
        ("Read chapter 1", "Read chapter 2"),
        ("我邻居的单位叫青禾书店", "我室友的单位叫青禾书店"),
        ("小美對花生過敏", "小芳對花生過敏"),
        ("The user is allergic to nuts", "小安對堅果過敏"),
    ],
)
def test_what_differs_in_a_detail_is_no_merge_whatever_the_judge_says(older, newer):
    assert shown(verdict_on(older, newer, FakeJudge(ENTAILS), similarity=0.95)) is not Relation.DUPLICATE


@pytest.mark.parametrize(
    ("older", "newer"),
    [("The stand-up is at 9:30", "Stand-up starts at 10"), ("我室友学历很高，是个博士", "我室友只念到高中")],
)
def test_one_claim_with_two_values_is_a_conflict_though_the_judge_overlooks_it(older, newer):
    assert shown(verdict_on(older, newer, FakeJudge(ENTAILS))) is Relation.CONFLICT


@pytest.mark.parametrize(
    ("older", "newer", "rule"),
    [
        ("Ann is allergic to nuts", "Ann has a nut allergy", Rule.REWORDED),
        ("The user is afraid of heights", "使用者怕高", Rule.TRANSLATED),
    ],
)
def test_texts_that_imply_each_other_merge(older, newer, rule):
    verdict = verdict_on(older, newer, FakeJudge(ENTAILS))

    assert (shown(verdict), verdict.rule) == (Relation.DUPLICATE, rule)


@pytest.mark.parametrize(("similarity", "expected"), [(0.9, Relation.DUPLICATE), (0.6, None)])
def test_one_way_implication_merges_only_close_texts(similarity, expected):
    longer = "Ann grows tomatoes, beans, squash, chard and herbs on a rented allotment"

    assert shown(verdict_on(longer, "Ann grows tomatoes", FakeJudge(ENTAILS, SILENT), similarity)) is expected


def test_an_unsure_judge_gives_a_near_miss():
    verdict = verdict_on("Ann is vegan", "Ann adores bacon", FakeJudge((0.05, 0.5, 0.45)))

    assert verdict.relation is Relation.CONFLICT
    assert 0.3 <= verdict.confidence < SHOWN


@pytest.mark.parametrize(
    ("older", "newer", "answer", "passes"),
    [
        ("API port is 8443", "API port is now 9443", SILENT, 0),
        ("Ticket 101 was closed", "Ticket 102 was closed", SILENT, 0),
        ("Ann is vegan. " * 40, "Ann adores bacon", CONTRADICTS, 0),
        ("Ann is vegan", "Ann adores sailing", SILENT, 1),
        ("Ann is vegan", "Ann adores bacon", CONTRADICTS, 2),
    ],
)
def test_the_judge_is_asked_no_more_than_is_needed(older, newer, answer, passes):
    judge = FakeJudge(answer)
    verdict_on(older, newer, judge)

    assert len(judge.rounds) == passes


def test_the_judge_reads_simplified_characters_and_the_longer_text_first():
    judge = FakeJudge(CONTRADICTS)
    verdict_on("小安吃素", "小安天天燉牛肉", judge)

    assert judge.rounds == [[("小安天天炖牛肉", "小安吃素")], [("小安吃素", "小安天天炖牛肉")]]


def test_verdicts_keep_the_order_of_their_pairs():
    texts = [("Ann is vegan", "Ann adores bacon"), ("Ann likes tea", "Bo likes tea"), ("Keep 7 logs", "Keep 9 logs")]

    verdicts = judge_pairs([Comparison(*pair, 0.7) for pair in texts], FakeJudge(CONTRADICTS))

    assert [verdict and verdict.rule for verdict in verdicts] == [Rule.INCOMPATIBLE, None, Rule.NUMBER]


WORDS = "Ann Bo a the is not , likes has sister 3 ticket on Monday for moved to 我 妈妈 不 喜欢 在 工作 岁 会 ? >"
texts = st.lists(st.sampled_from(WORDS.split()), max_size=7).map(" ".join) | st.text(max_size=12)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(texts, texts, st.sampled_from([ENTAILS, SILENT, CONTRADICTS]), st.floats(-1, 1))
def test_any_texts_get_a_verdict_that_quotes_them(older, newer, answer, similarity):
    leads = shortlist(newer, [Neighbour(older, similarity, is_older=True)], rarity=lambda _term: 1)
    verdict = verdict_on(older, newer, FakeJudge(answer), similarity)

    assert all(0 < lead.likelihood <= 1 for lead in leads)
    if verdict:
        assert 0.3 <= verdict.confidence <= 1
        assert verdict.differences[0] in older
        assert verdict.differences[1] in newer


@pytest.mark.models
@pytest.mark.parametrize(
    ("older", "newer", "expected"),
    [
        ("下載按鈕稱為 ZIP 可攜版", "下載按鈕稱為 ZIP 免安裝版", Relation.CONFLICT),
        ("Deploys are on Tuesday", "Deploys are on Thursday", Relation.CONFLICT),
        ("API port is 8443", "API port is now 9443", Relation.CONFLICT),
        ("Refunds within 30 days", "Refunds within 14 days", Relation.CONFLICT),
        ("may push to main", "may not push to main", Relation.CONFLICT),
        ("Ann is vegetarian", "Ann eats steak every week", Relation.CONFLICT),
        ("Ann took her nephew sailing on the lake and loved it", "Ann has never been sailing", Relation.CONFLICT),
        ("The meeting is on Monday", "会议改到周三了", Relation.CONFLICT),
        ("I prefer Traditional Chinese", "我偏好繁體中文", Relation.DUPLICATE),
        ("The user is afraid of flying", "使用者害怕搭飛機", Relation.DUPLICATE),
        ("Deploys need a manager's approval", "A manager must approve every deploy", Relation.DUPLICATE),
        ("合并前必须经过代码审查", "代码要先审查才能合并", Relation.DUPLICATE),
        ("Bo is an engineer at Acme", "Bo runs Acme's code hosting", None),
        ("Ann likes tea", "Ann likes hiking", None),
        ("Ann likes tea", "Bo likes tea", None),
        ("The project uses Redis", "The project uses Django", None),
        ("Service alpha is healthy", "Service beta is healthy", None),
        ("媽媽喜歡跳舞", "爸爸討厭喝湯", None),
    ],
)
def test_with_the_real_models(embedder, judge, older, newer, expected):
    first, second = embedder([older, newer])

    assert shown(verdict_on(older, newer, judge, float(first @ second))) is expected


@pytest.mark.parametrize(("contradiction", "confidence"), [(0.01, 0.3), (0.1, 0.75)])
def test_the_judge_overrules_two_values_only_if_it_sees_no_contradiction_at_all(contradiction, confidence):
    def entail(pairs):
        return np.array([[0, 1 - contradiction, contradiction]] * len(pairs), np.float32)

    (verdict,) = judge_pairs([Comparison("Ann lives in Portugal", "Ann lives in Lisbon", 0.9)], entail)

    assert (verdict.rule, verdict.confidence) == (Rule.VALUE, confidence)
