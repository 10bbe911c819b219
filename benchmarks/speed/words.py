"""What the fictional texts are made of. In each list, earlier words are drawn more often."""


def _words(text: str) -> list[str]:
    return text.split()


def _phrases(text: str) -> list[str]:
    return [phrase.strip() for phrase in text.split("|")]


FIRST_NAMES = _words("""
Noor Ingrid Tomasz Amara Keiko Rafael Priya Omar Elena Jonas Mateo Hana Felix Zara Ivan Lucia Kofi Astrid Diego Leila
Oscar Mira Hugo Sofia Anton Farah Emil Nadia Pablo Greta Yusuf Clara Viktor Anika Bruno Selma Ravi Iris Marco Freya
Samir Olga Theo Alma Kenji Rosa Lars Dalia Nico Vera Idris Maya Pavel Edith Arjun Lena Tariq Nina Caleb Ines
""")
# Surnames and towns are joined from these, which gives the vocabulary its long tail.
STEMS = _words("""
ash black bright cold dun elder fair glen hart iron kings lang mar north oak pen quar red stan thorn under vale west
yar alder birch clay dray east fern gold hazel ivy kirk lark moss nether orm pine raven salt tarn wick winter bram
crow hol mill ross whit
""")
LINKS = ["", *_words("en er ing a le s o in am el")]
SURNAME_ENDS = _words("son man ley er wood well ard by smith ski berg ett worth low more croft ridge shaw stein ova")
TOWN_ENDS = _words("ton ford bury field mouth ham bridge port stead haven dale gate minster pool cliff burn")

THINGS = _words("""
report laptop invoice bicycle contract camera printer notebook ticket lamp desk router jacket kettle passport piano
server tent guitar sofa budget map telescope oven van rug monitor suitcase dictionary ladder boat clock mirror drill
keyboard freezer poster scooter wardrobe projector helmet catalogue blanket microscope trailer violin heater battery
armchair calendar thermostat easel saddle generator bookcase aquarium compass mattress scanner greenhouse kayak vase
headset stove lantern satchel tripod barometer cabinet hammock trumpet toolbox umbrella sculpture blender fountain
radiator wheelbarrow manuscript amplifier tapestry chandelier canoe typewriter harp loom kiln anvil globe sundial
beehive accordion turntable dishwasher skylight awning cello forklift incubator ledger mural oboe parasol quilt rake
sledge teapot uniform valve wetsuit yacht atlas banjo crate drone engine flute goblet hoist inkwell jigsaw kite lathe
mandolin necklace ottoman pump racket saxophone tractor urn visor winch abacus bench candlestick decanter envelope
fence gramophone hamper insulator journal keg locket medal nozzle oar pendant radio stapler trolley wallet whistle
workbench backpack binoculars briefcase carpet chessboard cushion doorbell drum firewall gazebo grill harmonica
lawnmower mailbox microphone motorbike painting pillow portrait raincoat sailboat scarf shelf skateboard speaker
spreadsheet stool surfboard tablet thermos toaster treadmill trophy tuba watch webcam wheelchair
""")
QUALITIES = _words("""
old new blue small spare red large shared green wooden black second-hand white portable grey heavy antique yellow
folding electric cheap silver narrow broken orange handmade digital leather brass purple vintage rented copper tall
striped glass compact faded plastic steel woollen borrowed oval bamboo ceramic cracked rusty polished quiet sturdy
""")
REASONS = _phrases("""
after a long call with {other} | because the previous one stopped working | shortly before the {event}
| while {other} was away on holiday | on the advice of {other} | for about {number} euros | despite the heavy rain
| to get ready for the {event} | with help from two neighbours | during the {event} last {month}
| although {other} thought it too early | once the {thing} had been paid for | early on a {day} morning
| as agreed at the {event} | together with a {quality} {thing} | since nobody else had the time
| after waiting {number} days for an answer | in the first week of {month} | without telling {other}
| because the {thing} took up too much room | late on {day} evening | under order number {number}
""")
EVENTS = _words("""
meeting audit wedding launch conference move workshop festival inspection holiday rehearsal marathon election
exhibition harvest interview migration picnic reunion seminar tournament auction concert expedition graduation regatta
""")
MONTHS = _words("March June October January May September April November July February August December")
DAYS = _words("Monday Friday Tuesday Saturday Thursday Wednesday Sunday")
# How it is told, and how it is asked about.
DEEDS = [
    tuple(pair.split("/"))
    for pair in _phrases("""
    bought/buy | keeps/store | ordered/order | repaired/fix | sold/sell | left/leave | found/find | lost/lose
    | collected/pick up | returned/return | rented/hire | tested/test | painted/paint | delivered/deliver
    | inspected/examine | insured/insure | photographed/photograph | cleaned/clean | donated/give away | hid/hide
    | assembled/put together | exhibited/show | measured/measure | replaced/replace | borrowed/borrow | won/win
    | unpacked/unpack | designed/design | registered/register | restored/restore | auctioned/auction | weighed/weigh
    """)
]

CHINESE_SURNAMES = list("陈林黄张李王吴刘蔡杨许郑谢郭洪曾邱廖赖周徐苏叶庄吕江何萧罗高")
CHINESE_GIVEN = list("美玲志豪雨婷家明怡君俊杰淑芬建宏雅文宗翰佳蓉冠宇欣慧承恩思涵柏宁子晴")
CHINESE_TOWN_STEMS = list("青白东西南北金石松竹云龙凤梅桃柳新安平永")
CHINESE_TOWN_ENDS = _words("镇 村 港 湾 桥 山 岛 县")
CHINESE_THINGS = _words("""
报告 电脑 发票 自行车 合同 相机 打印机 笔记本 车票 台灯 书桌 路由器 外套 水壶 护照 钢琴 帐篷 吉他 沙发 地图 望远镜 烤箱
货车 地毯 显示器 行李箱 词典 梯子 时钟 镜子 键盘 冰箱 海报 衣柜 投影仪 头盔 毛毯 显微镜 小提琴 电池 日历 书架 鱼缸 花瓶
灯笼 雨伞 茶壶 风筝 项链 棋盘
""")
CHINESE_QUALITIES = _words("旧的 新的 蓝色的 备用的 红色的 共用的 木制的 二手的 便携的 很重的 折叠的 手工的 租来的")
CHINESE_DEEDS = _words("买 订 修好 卖掉 找到 弄丢 退还 测试 检查 清洗 捐出 组装 展出 更换 借 登记")
CHINESE_REASONS = _phrases("""
因为原来那个已经坏了 | 这是{other}建议的 | 一共花了{number}元 | 当时{other}正在休假 | 为了准备下个月的会议
| 那天一直下着大雨 | 两位邻居也来帮忙 | 前后等了{number}天 | 事先没有告诉{other} | 因为{thing}太占地方
""")
