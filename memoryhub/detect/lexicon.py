"""What the pair rules know about words. Chinese is listed in Simplified characters.

White space separates entries, `|` joins spellings that are safe to merge, and `_` stands for a space in a phrase.
"""

from enum import IntEnum, auto


class Role(IntEnum):
    FILLER = auto()  # says nothing
    ADVERB = auto()  # shades a claim without changing what it is about
    BE = auto()
    LINK = auto()  # a verb that says little more than "is"
    MODAL = auto()
    NEGATION = auto()
    PAST = auto()
    NOW = auto()  # hints at a change
    BECOME = auto()  # states a change
    CEASE = auto()  # both a negation and a change
    INSTEAD = auto()  # introduces what is being corrected
    PREPOSITION = auto()
    CONJUNCTION = auto()
    VERB = auto()
    VERB_OF_ONE = auto()  # its subject has one object at a time: lives in
    VERB_OF_MANY = auto()  # its subject can have many: likes
    ATTRIBUTE = auto()  # a noun with one value at a time: birthday
    ONE_OF_MANY = auto()  # a noun that singles nothing out: friend
    SOLE = auto()  # turns any noun into an attribute: favourite
    WORD = auto()
    NAME = auto()
    CODE = auto()  # an identifier, path, address or version
    NUMBER = auto()
    TIME = auto()
    COMMA = auto()


WORDS = {
    Role.FILLER: """
        a an the 's really very actually basically please indeed note_that remember_that fyi btw by_the_way do does
        的 呢 啊 呀 哦 啦 嘛 吧 喔 很 挺 非常 其实 真的 请 这个 请记住 顺便说一下
    """,
    Role.ADVERB: """
        always usually still only just ever at_all every|each
        总是|一直|一律 通常 仍然 只 才 就 都 也 每 一点也|一点都 已经|已 今年
    """,
    Role.BE: "be|is|are|am|was|were|been|being|'m|'re|there_is|there_are|=|: 是|为|就是|是个|是位|是一个|是一位|是一名",
    Role.LINK: """
        runs_on|run_on listens_on|listen_on takes_place|take_place|happens|happen|held located|situated set_to
        scheduled_for|scheduled
        在|是在|位于 定在|订在|安排在 设为|设定为|设置为 正在
    """,
    Role.MODAL: """
        must|has_to|have_to|needs_to|need_to should may|allowed_to can|able_to could might will|'ll would
        allowed|permitted
        必须|一定要 应该|应当 要 可以 能|能够 允许
    """,
    Role.NEGATION: """
        not|no nobody|no_one need_not never forbidden|prohibited|banned|disallowed avoid
        不 没 从不|从来不 从没|从未|从来没 不要|别|请勿|勿 禁止|严禁|不准|不得|不许 未
    """,
    Role.PAST: """
        did used_to yesterday ago last_night last_week last_month last_year recently previously|formerly
        了 过 昨天 前天 上周 上个月 去年 以前|从前 曾经|曾
    """,
    Role.NOW: "now|currently|nowadays|these_days from_now_on 现在|目前|如今 从现在起|今后",
    Role.BECOME: """
        moved|relocated changed|updated switched|migrated became rescheduled postponed raised|increased
        lowered|reduced|decreased extended
        改成|改为|变成|变为|调整为|更新为 改到|改在|移到 换成|改用 搬到|搬去|迁到 推迟到|延到|延期到 提前到
        提高到|增加到 降到|减少到 延长到 缩短为|缩短到 升级到
    """,
    Role.CEASE: "no_longer|no_more anymore|any_more stopped|quit|gave_up|gave_up_on 不再",
    Role.INSTEAD: "instead_of|rather_than 而不是|而非",
    Role.PREPOSITION: """
        in|at|on to from for with without by of as about into within until since during per under over above below
        before|prior_to after than near|close_to between through via
        从 到 给 对 跟 比 被 把 之前 之后 以内|之内 作为
    """,
    Role.CONJUNCTION: """
        and or but if when unless because while which who that so also too another
        和|与|以及 或|或者 但|但是 如果 因为 所以 还 另一 时候
    """,
    Role.VERB: """
        start|begin end close|shut open enable|turn_on disable|turn_off accept reject include exclude cost|costs keep
        take last expire run use|utilise|utilize prefer want need require allow deny lead manage maintain set indent
        reply write send store retry deploy
        用|使用|采用 偏好|偏爱 想要 需要 开启|打开|启用 关闭|停用|禁用 接受 拒绝 包含|包括 保留 监听 最多 至少|最少
    """,
    Role.VERB_OF_ONE: """
        live|reside work_at|work_for|employed_by|employed_at born_in|born_on born|born_at die|pass_away
        founded|established|formed based|headquartered|headquarters_is|headquarters_are called|named|known_as|name_is
        work_as renamed married_to assigned_to report_to weigh comes_from|come_from|originally_from
        住在|居住在|家住|住 出生于|出生在|生于 叫|叫做|叫作|名叫|称为|称作|名字叫|名字是 改名为|改叫 来自 任职于|就职于
        毕业于 成立于
    """,
    Role.VERB_OF_MANY: """
        like|enjoy|fond_of|fan_of|keen_on love|adore|passionate_about dislike|hate|can_not_stand
        have own allergic interested know speak play visit eat drink
        read watch buy|purchase order support collect learn study attend meet call depend work_on wear teach
        喜欢|喜爱 爱|热爱 讨厌|厌恶 有|拥有 养|养了 会 认识 吃 喝 看 买 去 玩 学 怕|害怕 支持 负责 参加 过敏 擅长
    """,
    Role.ATTRIBUTE: """
        name nickname title age birthday|date_of_birth birthplace hometown address email|email_address|e-mail
        phone|phone_number|mobile_number height weight salary job|occupation|profession employer manager|boss owner wife
        husband spouse mother|mom|mum father|dad nationality language mother_tongue|native_language degree
        timezone|time_zone colour|color size price budget deadline location|venue capital region host hostname url path
        format encoding editor theme currency licence|license status priority port version limit timeout threshold quota
        maximum|max minimum|min room floor gate extension
        名字|姓名|名称 昵称 标题 年龄|年纪 生日 出生地 老家|家乡|故乡 地址|住址 邮箱|邮箱地址|电子邮件|电子邮箱|信箱
        电话|电话号|电话号码|联系电话 手机号|手机号码 身高 体重 工资|薪水 职业 职位|职务 工作|上班 单位|工作单位 负责人
        国籍 语言 母语 学历|教育程度 时区 颜色 尺寸 价格|售价 预算 期限|截止日期 时间 日期 地点 举行|举办 总部 办公室
        首都 主机 网址 路径 格式 编码 编辑器 主题 货币 状态 优先级 端口|连接埠 版本 上限 下限 超时 数据库|资料库
    """,
    Role.ONE_OF_MANY: """
        friend colleague|coworker hobby interest goal option example task todo note member customer client user
        child|kid|children son daughter brother sister pet skill topic tag item feature
        朋友 同事 爱好 兴趣 目标 选项 例子 任务 成员 客户 用户|使用者 之一
    """,
    Role.SOLE: "favourite|favorite default preferred primary current 最喜欢|最爱 默认|预设 首选",
    # Synonyms, and words that only look as if they held a negation, a particle or a number.
    Role.WORD: """
        big|large small|little quick|fast answer|response tea coffee chat text 茶 咖啡 repository|repo
        photo|photograph movie|film
        postgres|postgresql not_only
        妈妈|母亲 爸爸|父亲 妻子|老婆 丈夫|老公 不错 不过 不仅 不管 特别 别人 区别 分别 级别 类别 性别 别名 识别 未来
        目的 了解 为了 除了 通过 超过 过期 过程 过去 一起 一样 一般 一些 一下 一定 统一 唯一 十分 会议 例会 开会 机会
        重要 主要 所有 有效 费用 应用 功能 性能 可能 在线 存在 认为 行为 学校 学习 大学 酒吧 申请 请求 请假 比较 比赛
        对象 爱人 可爱 成都
    """,
}

# Those who are known by their relation to someone else. Each is a subject apart: "Ann's son" is not "Ann".
RELATIONS = """
    mother|mom|mum father|dad wife husband partner boyfriend girlfriend son daughter brother sister aunt uncle cousin
    niece nephew grandmother|grandma grandfather|grandpa neighbour|neighbor friend colleague|coworker manager|boss
    妈妈|母亲 爸爸|父亲 妻子|老婆 丈夫|老公 男朋友|男友 女朋友|女友 儿子 女儿 哥哥 姐姐|姊姊 弟弟 妹妹 爷爷 奶奶
    表哥 表姐 表弟 表妹 堂哥 堂姐 堂弟 堂妹 叔叔 婶婶 伯伯 伯母 舅舅 舅妈 姑姑 姑父 阿姨 姨妈 姨父 侄子 侄女 外甥 外甥女
    外公 外婆 孙子 孙女 邻居 室友 同学 朋友 同事 上司 下属 老板 主管
"""
PEOPLE = frozenset(entry.partition("|")[0] for entry in RELATIONS.split())
# Subjects that single nobody out.
INDEFINITES = frozenset({"someone", "somebody", "something", "one", "person", "people"})
# Verbs whose object is settled once, so that two accounts of the past cannot both be right.
ONCE_IN_A_LIFE = frozenset({"born_in", "born", "die", "founded", "出生于", "成立于"})
# States that can hold on one day and on another too.
AVAILABILITY = frozenset({"free", "busy", "open", "close", "available", "unavailable", "away", "off"})
# Attributes that are described as often as they are named: "her manager is kind".
DESCRIBABLE = frozenset(
    {"manager", "owner", "employer", "job", "wife", "husband", "spouse", "mother", "father", "room"}
)
COMPARISONS = frozenset({"than", "over", "before", "after", "比"})
# Each denies the other verb.
AVERSIONS = {"dislike": "like", "讨厌": "喜欢"}
# Not safe to merge, but denying the milder verb denies the stronger.
MILDER = {"love": "like", "爱": "喜欢"}
NAMING = frozenset({"called", "叫"})
# What "moved to" and "switched to" replace.
REPLACEABLE = frozenset({"live", "based", "use", "work_at", "住在", "用"})
# A thing that is led, managed or owned *by* someone has one such person.
IN_CHARGE = frozenset({"lead", "manage", "maintain", "own"})

OPPOSITES = """
    enable/disable on/off true/false accept/reject include/exclude allow/deny open/close before/after required/optional
    mandatory/optional public/private short/long brief/detailed concise/verbose concise/detailed formal/informal
    formal/casual dark/light big/small high/low hot/cold quick/slow early/late good/bad easy/hard cheap/expensive
    safe/unsafe valid/invalid active/inactive available/unavailable online/offline alive/dead married/single
    married/divorced ascending/descending left/right up/down with/without above/below stable/unstable passing/failing
    left-handed/right-handed sync/async uppercase/lowercase win/lose pass/fail succeed/fail full/empty
    开启/关闭 接受/拒绝 之前/之后 前/后 必填/选填 公开/私有 简短/详细 简洁/详细 正式/随意 深/浅 大/小 高/低 长/短 冷/热
    快/慢 早/晚 好/坏 左/右 便宜/贵 有效/无效 在线/离线 已婚/单身 已婚/未婚 升序/降序 同步/异步
"""

# Sets of which one member applies at a time.
ALTERNATIVES = {
    "colour": """
        red orange yellow green blue purple pink brown black white grey|gray silver
        红|红色 橙|橙色 黄|黄色 绿|绿色 蓝|蓝色 紫|紫色 粉红|粉色|粉红色 棕|棕色 黑|黑色 白|白色 灰|灰色 银色
    """,
    "direction": "north south east west",
    "season": "spring summer autumn winter 春天 夏天 秋天 冬天",
    "frequency": "hourly daily nightly weekly monthly quarterly yearly|annually 每小时 每天|每日 每月 每季 每年",
    "part of day": "morning afternoon evening night 早上|上午 中午 下午 晚上",
    "indentation": "tabs spaces",
    "script": "traditional simplified 繁体 简体",
    "system of units": "metric imperial 公制 英制",
    "temperature scale": "celsius fahrenheit 摄氏 华氏",
    "seat": "aisle window 靠窗 靠走道|靠过道",
    "language": """
        english chinese japanese korean french german spanish portuguese italian russian arabic
        英文|英语 中文 日文|日语 韩文|韩语 法文|法语 德文|德语 西班牙文|西班牙语
    """,
    "degree": "小学 初中|国中 高中 中专 大专|专科 本科|学士 硕士|研究生 博士",
    "occupation": """
        engineer designer doctor nurse teacher lawyer|attorney accountant chef driver farmer pilot journalist architect
        dentist student
        工程师 设计师 医生|医师 护士 老师|教师 律师 会计|会计师 厨师 司机 警察 记者 学生
    """,
}

# Sets of which one member is preferred at a time, though many can be had.
PREFERENCES = (
    frozenset({"tea", "coffee", "茶", "咖啡"}),
    frozenset({"email", "phone", "chat", "text", "邮箱", "电话"}),
)

# By dimension, each unit with its size.
UNITS = {
    "duration": {
        "ms millisecond 毫秒": 1,
        "s sec second 秒 秒钟": 1000,
        "min minute 分钟": 60_000,
        "h hr hour 小时 个小时": 3_600_000,
        "day 天": 86_400_000,
        "week 周 个周 星期 个星期 礼拜 个礼拜": 604_800_000,
        "month 个月": 2_629_800_000,
        "year 年": 31_557_600_000,
    },
    "age": {"years_old year_old 岁": 1},
    "length": {"mm 毫米": 1, "cm 厘米 公分": 10, "metre meter 米 公尺": 1000, "km kilometre kilometer 公里": 10**6},
    "mass": {"gram 克 公克": 1, "kg kilo kilogram 公斤": 1000},
    "data": {"kb": 1, "mb": 2**10, "gb": 2**20, "tb": 2**30},
    "share": {"% percent": 1},
    "repeats": {"times 次": 1},
    "people": {"people 人 个人": 1},
    "yuan": {"元 块 块钱": 1},
}
MEASURE_WORDS = frozenset("个只位名条张本台辆件份包杯把间套页行层楼级倍点")

IRREGULAR_VERBS = """
    have:had run:ran go:went:gone eat:ate:eaten drink:drank:drunk buy:bought sell:sold see:saw:seen meet:met
    take:took:taken give:gave:given make:made write:wrote:written send:sent pay:paid spend:spent lead:led build:built
    win:won lose:lost get:got find:found say:said tell:told speak:spoke:spoken drive:drove:driven ride:rode:ridden
    fly:flew:flown swim:swam sleep:slept keep:kept break:broke:broken choose:chose:chosen teach:taught feed:fed
    bring:brought come:came begin:began:begun wear:wore:worn throw:threw:thrown draw:drew:drawn sing:sang:sung wake:woke
    feel:felt know:knew:known catch:caught leave:left think:thought hear:heard grow:grew:grown fall:fell sit:sat
    forget:forgot:forgotten
"""
