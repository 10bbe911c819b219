"""Words too common to say what a query is about."""

_ENGLISH = """
    a about am an and any are as at be been being but by can could did do does for from had has have he her hers him
    his how i if in into is it its me my of on or our she should so some than that the their them then there these
    they this those to was we were what when where which who whom whose why with would you your
"""
_CHINESE = "为什么 怎么样 是不是 有没有 什么 怎么 如何 哪里 哪儿 哪个 哪些 多少 是否 请问 这个 那个 一个"

ENGLISH = frozenset(_ENGLISH.split())
CHINESE_WORDS = frozenset(_CHINESE.split())
# These also occur inside real words, such as 目的 and 酒吧, so a query is never split at them.
CHINESE_CHARACTERS = frozenset("的了吗呢吧啊呀是在和与及或我你您他她它们这那哪谁也都就把被")
