"""English for the Chinese words that the lexicon lists, so that claims can be compared across the two languages."""

_PAIRS = """
    我:i 用户:user 不:not 喜欢:like 爱:love 偏好:prefer 想要:want 需要:need 用:use 有:have 养:have 吃:eat 喝:drink
    住在:live 叫:called 过敏:allergic 必须:must 应该:should 可以:may 默认:default 最喜欢:favourite
    生日:birthday 地址:address 时区:timezone 语言:language 端口:port 版本:version 预算:budget 编辑器:editor 主题:theme
    妈妈:mother 爸爸:father 妻子:wife 丈夫:husband 儿子:son 女儿:daughter
    朋友:friend 同事:colleague 上司:manager 邻居:neighbour
    红:red 橙:orange 黄:yellow 绿:green 蓝:blue 紫:purple 粉红:pink 棕:brown 黑:black 白:white 灰:grey 银色:silver
    春天:spring 夏天:summer 秋天:autumn 冬天:winter 早上:morning 下午:afternoon 晚上:evening
    每小时:hourly 每天:daily 每月:monthly 每季:quarterly 每年:yearly 繁体:traditional 简体:simplified
    公制:metric 英制:imperial 摄氏:celsius 华氏:fahrenheit 靠窗:window 靠走道:aisle 茶:tea 咖啡:coffee
    英文:english 中文:chinese 日文:japanese 韩文:korean 法文:french 德文:german 西班牙文:spanish
    工程师:engineer 设计师:designer 医生:doctor 护士:nurse 老师:teacher 律师:lawyer 会计:accountant 厨师:chef
    司机:driver 记者:journalist 学生:student
"""

ENGLISH_KEYS = {chinese: english for chinese, _, english in (pair.partition(":") for pair in _PAIRS.split())}
