from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memoryhub.detect.pairs import compare, most_informative, same_context
from memoryhub.detect.verdicts import Relation, Rule

CONFLICTS = [
    ("API port is 8443", "API port is 9443", Rule.NUMBER, "8443", "9443"),
    ("Refunds within 30 days", "Refunds within 14 days", Rule.NUMBER, "30 days", "14 days"),
    ("Refunds within thirty days", "Refunds within 2 weeks", Rule.NUMBER, "thirty days", "2 weeks"),
    ("Ann has two cats", "Ann has 3 cats", Rule.NUMBER, "two", "3"),
    ("Ann is 34", "Ann is 35", Rule.NUMBER, "34", "35"),
    ("We use Python 3.1", "We use Python 3.10", Rule.NUMBER, "3.1", "3.10"),
    ("The app requires v2.1.0", "The app requires v2.2.0", Rule.NUMBER, "v2.1.0", "v2.2.0"),
    ("The freezer is set to -5", "The freezer is set to 5", Rule.NUMBER, "-5", "5"),
    ("The plan costs $20 a month", "The plan costs $25 a month", Rule.NUMBER, "$20", "$25"),
    ("Service alpha listens on port 8001", "Service alpha listens on port 8002", Rule.NUMBER, "8001", "8002"),
    ("retries=3", "retries=5", Rule.NUMBER, "3", "5"),
    ("Keep 7 backups", "Keep 14 backups", Rule.NUMBER, "7", "14"),
    ("Rent in 2024 was 900", "Rent in 2024 was 950", Rule.NUMBER, "900", "950"),
    ("保固期是兩年", "保固期是3年", Rule.NUMBER, "兩年", "3年"),
    ("小安养了一只猫", "小安养了两只猫", Rule.NUMBER, "一", "两"),
    ("API 端口是 8443", "API 端口是 9443", Rule.NUMBER, "8443", "9443"),
    ("30天内可以退款", "14天内可以退款", Rule.NUMBER, "30天", "14天"),
    ("Deploys are on Tuesday", "Deploys are on Thursday", Rule.DATE, "Tuesday", "Thursday"),
    ("We deploy on Tuesdays", "We deploy on Thursdays", Rule.DATE, "Tuesdays", "Thursdays"),
    ("The backup runs on Monday", "The backup runs on Friday", Rule.DATE, "Monday", "Friday"),
    ("Stand-up is at 9", "Stand-up is at 9:30 am", Rule.DATE, "9", "9:30 am"),
    ("The launch is on 3 March", "The launch is on April 3", Rule.DATE, "3 March", "April 3"),
    ("Ann was born in 1990", "Ann was born in 1991", Rule.NUMBER, "1990", "1991"),
    ("我们每周二部署", "我們每週四部署", Rule.DATE, "周二", "週四"),
    ("小安的生日是三月五日", "小安的生日是3月6日", Rule.DATE, "三月五日", "3月6日"),
    ("Agents may push to main", "Agents may not push to main", Rule.NEGATION, "", "not"),
    ("may push to main", "may not push to main", Rule.NEGATION, "", "not"),
    ("Ann eats meat", "Ann doesn’t eat meat", Rule.NEGATION, "", "n’t"),
    ("Ann works at Acme", "Ann no longer works at Acme", Rule.NEGATION, "", "no longer"),
    ("Ann smokes", "Ann doesn't smoke any more", Rule.NEGATION, "", "n't smoke any more"),
    ("Ann has two cats", "Ann has no cats", Rule.NEGATION, "", "no"),
    ("Ann likes tea", "Ann hates tea", Rule.NEGATION, "", "hates"),
    ("Always squash commits", "Never squash commits", Rule.NEGATION, "", "Never"),
    ("可以推送到 main", "不可以推送到 main", Rule.NEGATION, "", "不"),
    ("小安喝咖啡", "小安不再喝咖啡了", Rule.NEGATION, "", "不再"),
    ("小安喜歡香菜", "小安討厭香菜", Rule.NEGATION, "", "討厭"),
    ("Logging is on", "Logging is off", Rule.OPPOSITE, "on", "off"),
    ("Caching is enabled in staging", "Caching is disabled in staging", Rule.OPPOSITE, "enabled", "disabled"),
    ("Ann prefers dark mode", "Ann prefers light mode", Rule.OPPOSITE, "dark", "light"),
    ("Bo prefers tea over milk", "Bo prefers milk over tea", Rule.OPPOSITE, "tea over milk", "milk over tea"),
    ("小安偏好深色模式", "小安偏好淺色模式", Rule.OPPOSITE, "深", "淺"),
    ("下載按鈕稱為 ZIP 可攜版", "下載按鈕稱為 ZIP 免安裝版", Rule.VALUE, "可攜", "免安裝"),
    ("The button is called Save", "The button is called Export", Rule.VALUE, "Save", "Export"),
    ("The table is called user", "The table is called users", Rule.VALUE, "user", "users"),
    ("Ann lives in Porto", "Ann lives in New York", Rule.VALUE, "Porto", "New York"),
    ("Ann's manager is Bo", "Ann's manager is Cy", Rule.VALUE, "Bo", "Cy"),
    ("Ann's bike is red", "Ann's bike is green", Rule.VALUE, "red", "green"),
    ("Ann's favourite fruit is mango", "Ann's favorite fruit is pear", Rule.VALUE, "mango", "pear"),
    ("Dates are day/month", "Dates are month/day", Rule.VALUE, "day/month", "month/day"),
    ("Logs are in /var/log/app", "Logs are in /srv/logs", Rule.VALUE, "/var/log/app", "/srv/logs"),
    ("We use Redis for caching", "We use Valkey for caching", Rule.VALUE, "Redis", "Valkey"),
    ("Indent with tabs", "Indent with spaces", Rule.VALUE, "tabs", "spaces"),
    ("Ann prefers tea", "Ann prefers coffee", Rule.VALUE, "tea", "coffee"),
    ("小安住在台北", "小安住在高雄", Rule.VALUE, "台北", "高雄"),
    ("项目负责人是张三", "项目负责人是李四", Rule.VALUE, "张三", "李四"),
    ("小安在苏州工作", "小安在厦门工作", Rule.VALUE, "苏州", "厦门"),
    ("API port is 8443", "API port is now 9443", Rule.CHANGED, "8443", "9443"),
    ("The review is on Monday", "The review moved from Monday to Friday", Rule.CHANGED, "Monday", "Friday"),
    ("The review is on Monday", "The review has been moved to Friday", Rule.CHANGED, "Monday", "Friday"),
    ("The review is on Monday", "The review is on Friday, not Monday", Rule.CHANGED, "Monday", "Friday"),
    ("Ann lives in Porto", "Ann moved to Turin", Rule.CHANGED, "lives in Porto", "Turin"),
    ("The team uses npm", "The team switched to pnpm", Rule.CHANGED, "uses npm", "pnpm"),
    ("上限是五十", "上限改成80了", Rule.CHANGED, "五十", "80"),
    ("小安住在台北", "小安搬到高雄了", Rule.CHANGED, "住在台北", "高雄"),
]

DUPLICATES = [
    ("Ann has a cat", "Ann has a cat."),
    ("Ann likes tea", "Ann really enjoys tea!"),
    ("Ann has three cats", "Ann has 3 cats"),
    ("The budget is 2,500", "The budget is two thousand five hundred"),
    ("The timeout is 60 seconds", "The timeout is 1 minute"),
    ("The gym shuts at 9 pm", "The gym closes at 21:00"),
    ("The launch is on 3 March 2026", "The launch is on 2026-03-03"),
    ("Bo maintains the wiki", "The wiki is maintained by Bo"),
    ("Ann does not eat meat", "Ann doesn't eat meat"),
    ("The capital of Peru is Lima", "Peru's capital is Lima"),
    ("API port is 8443", "The API port is now 8443"),
    ("我偏好繁體中文", "我偏好繁体中文"),
    ("這個軟體要先更新", "这个软件要先更新"),
    ("我的貓很怕水", "我的猫怕水。"),
    ("保固期是三十天", "保固期为 30 天"),
    ("會議在星期五下午三點", "会议在周五15:00"),
]

DISTINCT = [
    ("Bo is an engineer at Acme", "Bo runs Acme's code hosting"),
    ("Ann likes tea", "Ann likes hiking"),
    ("Ann likes red", "Ann likes blue"),
    ("Ann likes tea", "Ann doesn't like coffee"),
    ("Ann doesn't like tea", "Ann doesn't like coffee"),
    ("Ann is allergic to nuts", "Ann is allergic to cats"),
    ("Ann owns a bike", "Ann owns a kayak"),
    ("Ann speaks French", "Ann speaks German"),
    ("Ann is French", "Ann is Catholic"),
    ("Ann is 30 years old", "Ann is 170 cm"),
    ("Ann's friend is Bo", "Ann's friend is Cy"),
    ("Ann lives in Porto", "Bo lives in Turin"),
    ("Ann lives in Porto", "Ann moved to Porto"),
    ("Ann lives in Porto", "Ann lives in Porto, Portugal"),
    ("Ann lives in Porto", "Ann lives alone"),
    ("Ann lives in Porto", "Ann lived in Porto"),
    ("Ann lives in Porto with Bo", "Ann lives in Porto with Cy"),
    ("Ann was a nurse", "Ann is a nurse"),
    ("Ann is bored at work", "Ann is boring at work"),
    ("Ann swam 2 km on Monday", "Ann swam 3 km on Friday"),
    ("Ann visited Rome in 2019", "Ann visited Rome in 2021"),
    ("Ann has a lesson on Monday", "Ann has a lesson on Friday"),
    ("Ann met William", "Ann met Williams"),
    ("Will likes tea", "May doesn't like tea"),
    ("Is the port 8443?", "The port is 8443"),
    ("A calls B", "B calls A"),
    ("Ann manages Bo", "Ann is managed by Bo"),
    ("Copy from staging to production", "Copy to staging from production"),
    ("Ann knows C", "Ann knows C++"),
    ("Ann feels 😀", "Ann feels 😢"),
    ("Agents may rebase", "Agents must rebase"),
    ("Ann loves Bo", "Ann likes Bo"),
    ("Ann's cat is grey", "Ann's cats are grey"),
    ("Alert when x > 5", "Alert when x >= 5"),
    ("Use (x + y) * z", "Use x + y * z"),
    ("Ann is free on Monday", "Ann is free on Tuesday"),
    ("Ann runs on Monday", "Ann runs on Thursday"),
    ("Ann prefers tea", "Ann prefers email"),
    ("小安的邮箱是新的", "小安的邮箱是 an@example.com"),
    ("I prefer Traditional Chinese", "我偏好简体中文"),
    ("Ann's manager is kind", "Ann's manager is Bo"),
    ("小安叫我写报告", "小安叫我订机票"),
    ("Run git add .", "Run git add"),
    ("The default branch is main", "The default branch is protected"),
    ("The timeout is 30 seconds in staging", "The timeout is 60 seconds in production"),
    ("The price is $5 in March", "The price is $5 in April"),
    ("The meeting on Monday is in room 4", "The meeting on Friday is in room 4"),
    ("Deploys are on Tuesday", "Deploys are at 3 pm"),
    ("The launch is on 3 March", "The launch is on 3 March 2026"),
    ("The project uses Redis", "The project uses Django"),
    ("Small dogs are welcome", "Large dogs are welcome"),
    ("媽媽喜歡跳舞", "爸爸討厭喝湯"),
    ("小安喜歡游泳", "小安喜歡畫畫"),
    ("小安對花生過敏", "小安對牛奶過敏"),
    ("小安在吃饭", "小安在写报告"),
    ("小安昨天跑了五公里", "小安昨天跑了三公里"),
    ("小安喜欢小波", "小波喜欢小安"),
    ("张三住在北京", "张四住在北京"),
    ("", "Ann has a cat"),
]

ROUTINE_NOTES = [
    "Note {n}: watered the fern",
    "Note {n}: {name} watered the fern",
    "Routine note {n}",
    "Routine note number {n} about the garden",
    "This is routine note {n}",
    "Ticket {n} was closed",
    "Ticket #{n} is open",
    "Ann closed ticket {n}",
    "Ann is working on ticket {n}",
    "Ann reviews pull request {n}",
    "Customer {n} ordered {m} chairs",
    "Order {n} ships in {m} days",
    "Server {n} hosts the wiki",
    "Room {n} has {m} seats",
    "Port {n} is open",
    "Step {n}: wait {m} minutes",
    "Day {n}: ran {m} km",
    "Watered the fern on day {n}",
    "Read chapter {n}",
    "Service {name} listens on port {n}",
    "Service {name} port {n}",
    "{name} is {m} years old",
    "The port of {name} is {n}",
    "Invoice INV-{n} is paid",
    "The build passed on 2026-03-{m:02}",
    "2026-03-{m:02}: stand-up is at 9",
    "Weekly report 2026-03-{m:02}",
    "笔记{n}：给花浇水",
    "日常笔记 {n}",
    "这是第{n}条笔记",
    "工单{n}已关闭",
    "客户{n}订了{m}把椅子",
    "{n}号会议室有{m}个座位",
    "服务 {name} 的端口是 {n}",
    "小安在处理工单{n}",
    "3月{m}日给花浇水",
]


@pytest.mark.parametrize(("a", "b", "rule", "in_a", "in_b"), CONFLICTS)
def test_conflicts_name_their_rule_and_the_differing_words(a, b, rule, in_a, in_b):
    forwards, backwards = compare(a, b), compare(b, a)

    assert (forwards.relation, forwards.rule, forwards.differences) == (Relation.CONFLICT, rule, (in_a, in_b))
    assert (backwards.relation, backwards.rule, backwards.differences) == (Relation.CONFLICT, rule, (in_b, in_a))


@pytest.mark.parametrize(("a", "b"), DUPLICATES)
def test_duplicates(a, b):
    verdict = compare(a, b)

    assert (verdict.relation, verdict.rule) == (Relation.DUPLICATE, Rule.REWORDED)
    assert compare(b, a) == verdict


@pytest.mark.parametrize(
    ("a", "b"), [("I prefer Traditional Chinese", "我偏好繁體中文"), ("The user likes tea", "用户喜欢茶")]
)
def test_word_for_word_translations(a, b):
    verdict = compare(a, b)

    assert (verdict.relation, verdict.rule) == (Relation.DUPLICATE, Rule.TRANSLATED)
    assert compare(b, a) == verdict


@pytest.mark.parametrize(("a", "b"), DISTINCT)
def test_distinct_claims(a, b):
    assert compare(a, b) is None
    assert compare(b, a) is None


def test_long_texts_are_compared_by_their_one_differing_sentence():
    page = "The garden is watered by hand. " * 30

    assert compare(page, page.upper()).relation is Relation.DUPLICATE
    assert compare(f"{page}The port is 80.", f"{page}The port is 81.").differences == ("80", "81")
    assert compare(f"Alpha. {page}The port is 80.", f"Beta. {page}The port is 81.") is None
    assert compare(page, "The garden is watered by hand.") is None


@pytest.mark.parametrize("template", ROUTINE_NOTES)
def test_routine_notes_raise_nothing(template):
    fillings = [(1, 3, "alpha"), (2, 3, "beta"), (17, 5, "gamma"), (101, 12, "delta")]
    notes = {template.format(n=n, m=m, name=name) for n, m, name in fillings}

    assert [pair for pair in combinations(sorted(notes), 2) if compare(*pair)] == []


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("", "file A", True),
        ("  ", "", True),
        ("File A", "in file A.", True),
        ("處理發票時", "处理发票", True),
        ("file A", "file B", False),
        ("when deploying to staging", "staging deploys", True),
        ("from staging to production", "from production to staging", False),
        ("file a", "file", False),
        ("file a", "File A", True),
        ("before a release", "after a release", False),
        ("Python 3.1", "Python 3.10", False),
    ],
)
def test_same_context(a, b, expected):
    assert same_context(a, b) is expected
    assert same_context(b, a) is expected


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["Ann has a cat"], 0),
        (["Ann has a cat", "Ann has a grey cat called Miso"], 1),
        (["Ann likes tea", "Ann really, really likes tea"], 0),
        (["小安養貓", "小安養了一隻灰貓"], 1),
    ],
)
def test_most_informative(texts, expected):
    assert most_informative(texts) == expected


WORDS = sorted({word for row in CONFLICTS + DUPLICATES + DISTINCT for text in row[:2] for word in text.split()})
phrases = st.lists(st.sampled_from(WORDS), max_size=3).map(" ".join) | st.text(max_size=8)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(phrases, phrases, phrases, phrases)
def test_verdicts_are_symmetric_and_quote_their_texts(opening, one, other, closing):
    a, b = f"{opening} {one} {closing}", f"{opening} {other} {closing}"
    forwards, backwards = compare(a, b), compare(b, a)

    assert (forwards and forwards.relation) == (backwards and backwards.relation)
    assert compare(a, a).relation is Relation.DUPLICATE
    if forwards:
        assert forwards.differences[0] in a
        assert forwards.differences[1] in b


@settings(derandomize=True, deadline=None)
@given(phrases, st.sets(st.integers(-(10**20), 10**20), min_size=2, max_size=2))
def test_different_numbers_never_merge(opening, numbers):
    verdict = compare(*(f"{opening} {number}" for number in numbers))

    assert verdict is None or verdict.relation is Relation.CONFLICT
