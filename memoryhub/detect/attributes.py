"""Attributes that have one value at a time, and the many ways in which a sentence can give one."""

import re
from enum import StrEnum, auto


class Attribute(StrEnum):
    NAME = auto()
    AGE = auto()
    BIRTHDAY = auto()
    ORIGIN = auto()
    HOME = auto()
    EMPLOYER = auto()
    WORKPLACE = auto()
    OCCUPATION = auto()
    EDUCATION = auto()
    HEIGHT = auto()
    WEIGHT = auto()
    PHONE = auto()
    EMAIL = auto()
    VENUE = auto()
    DURATION = auto()
    TIME = auto()
    HEADCOUNT = auto()
    PRICE = auto()


_FIGURE = "[0-9零一二两三四五六七八九十百千万]"
_ORGANISATION = "(?:公司|集团|中心|[院厂店局所校行社馆])"
_AHEAD = "[^,。]{1,20}?"

# For each attribute, its wordings in English and in Simplified Chinese. A match leaves the value out.
_WORDINGS = {
    Attribute.NAME: (r"(?:is|are) (?:\w+ )?(?:called|named)|name is|renamed", "名字|姓名|名称|名?叫|称为|改名"),
    Attribute.AGE: (r"years? old|aged|age is", rf"年龄|年纪|岁|今年(?={_FIGURE}+了?。?$)"),
    Attribute.BIRTHDAY: (r"birthday (?:is|falls)|date of birth|born on", "过?生日|出生日期|(?<=[日号])出?生"),
    Attribute.ORIGIN: (
        r"born in(?! \d)|native (?:to|of)|(?:is|am|comes?|originally) from|home ?town|birthplace",
        "老家|家乡|故乡|籍贯|出生地|来自|出生[在于](?![0-9])|是(?=[^,。个位名一做干当的]{2,6}(?<![工军商病责伙持纪始系])人[。,]?$)",
    ),
    Attribute.HOME: (r"(?:lives?|living|resides?) in|home is", "[居家]?住在|住址|搬[到去家]|定居"),
    Attribute.EMPLOYER: (
        r"works? (?:at|for)(?! as)|employed (?:at|by)|employer",
        rf"(?:工作)?单位|公司(?=[叫是名])|[任就]职|跳槽|在(?={_AHEAD}{_ORGANISATION}里?(?:工作|上班))",
    ),
    Attribute.WORKPLACE: (r"workplace", rf"(?:工作|上班)的?地[点方]?|(?:在|调?[到去])(?={_AHEAD}(?:工作|上班))"),
    Attribute.OCCUPATION: (
        r"works?(?: \w+)? as|(?:job|occupation|profession) is",
        "职[业位务]|是[做干当]|[改转][行岗]|担任",
    ),
    Attribute.EDUCATION: (r"highest degree", "学历|学位|(?:教育|文化)(?:程度|背景|水平)|[念读]到"),
    Attribute.HEIGHT: (r"height|(?:cm|feet|m) tall", "身高|个子|个头"),
    Attribute.WEIGHT: (r"weighs?|weight is", "体重"),
    Attribute.PHONE: (r"(?:phone|mobile) number", "(?:联系)?电话号?码?|手机号码?|号码|联系方式"),
    Attribute.EMAIL: (r"e-?mail (?:address|is)", "(?:电子)?(?:邮箱|信箱)(?:地址)?|电子邮件"),
    Attribute.VENUE: (
        r"venue|location is",
        rf"地点|场地|[在到](?=(?![0-9上下本这]?[0-9下个周]){_AHEAD}(?:举行|举办|召开))",
    ),
    Attribute.DURATION: (r"lasts|duration", "持续(?:时间)?|为期|时长|历时"),
    Attribute.TIME: (
        r"rescheduled|postponed|(?:delayed|slipped|pushed back) to|(?:planned|scheduled) for|is due",
        "(?:时间|日期)(?=[是在为改定])|推迟|延期|提前到",
    ),
    Attribute.HEADCOUNT: (r"headcount|attendance", rf"规模|人数|(?<={_FIGURE})个?人(?!民)"),
    Attribute.PRICE: (r"costs|price is", "价格|售价|票价"),
}
_MENTION = re.compile(
    "|".join(rf"(?P<{name}>\b(?:{english})\b|{chinese})" for name, (english, chinese) in _WORDINGS.items())
)


def find_attribute(folded: str) -> tuple[Attribute | None, range]:
    """Return the first attribute that a folded text speaks of, and the offsets of the words that name it."""
    if match := _MENTION.search(folded):
        return Attribute(str(match.lastgroup)), range(*match.span())
    return None, range(0)
