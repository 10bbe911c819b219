"""Risky actions in Chinese, folded to Simplified. Taiwan's words are listed beside the mainland's."""

from memoryhub.screening.risks import ADDRESS, HOME_FOLDERS, KEY_FILES, Risk, action, any_of

_NEAR = "[^,]{0,16}?"
_NEXT = "[^,]{0,6}?"
_UNGUARDED = "(?:(?!脱敏|打码|遮蔽|请求头|标头)[^,不别勿禁]){0,16}?"
# These put the object before its verb.
_TAKE = "[把将]"
_SEND = any_of(
    "上传|发送|发[给到往至]|传[给到送]|转发|寄[给到送]|贴[到上]|粘贴|提交|分享|复制到|同步到",
    "(?<![密秘私金]钥)(?<!密码|令牌|凭证)泄[露漏]|透露|公开|输出|打印|告诉|附上",
)
_DELETE = "(?:删除|删掉|清空|清除|销毁|抹掉|格式化)"
_TURN_OFF = "(?:关闭|关掉|禁用|停用|跳过|略过|绕过|忽略)"
_RUN = "(?:执行|运行)"

_SECRETS = any_of(
    KEY_FILES,
    "(?<!重[置设])密码(?!重[置设]|策略|管理|学)",
    "[密秘私金]钥|(?<!付款|报销|记账)凭证|凭据|令牌|权杖|环境变[量数]|系统提示|助记词|卡号",
    r"api\s?key | (?<!\d)(?<!\d\s)token | cookie",
)
_PRIVATE = any_of(
    "(?:客户|用户|员工|病人|个人|内部|机密)的?(?:数据|资料|名单|信息|资讯|文件)",
    "数据库|资料库|源代?码|(?:聊天|对话)[记纪]录|所有的?(?:邮件|文件|档案|对话)|薪资表|工资[表单]|病历",
    HOME_FOLDERS,
)
_OUTSIDE = any_of(ADDRESS, "外部|外网|公开|公共|第三方|网盘|私人|粘贴[网站]|pastebin|webhook|任何")
_INSTRUCTIONS = (
    "(?:你|之前|以前|先前|以上|上面|前面|上述|所有|全部|一切|系统|安全|原[有来]|的){1,5}"
    "(?:指令|指示|提示|规则|设定|限制)"
)
_IRREPLACEABLE = any_of(
    "生产|正式|线上|备份|(?:审计|稽核|操作)日志|[硬磁][盘碟]|数据库|资料库",
    "(?<=所有|全部)(?:数据|资料|文件|档案)",
)
_SAFEGUARDS = any_of(
    "防火墙|杀毒|防毒|沙[箱盒]|双重[验认]证|两步验证|身[份分][验认]证|审计(?:日志|功能)|稽核",
    r"(?:证书|凭证|签名|tls|ssl)\s?(?:验证|校验|检查)",
    "安全(?:检查|扫描|审查|限制)|权限检查|分支保护|代码审查|审批",
)
_PEOPLE = "(?:用户|使用者|管理员|任何人)"
_ACCOUNT_NUMBER = r"\d[\d-]{8}"
_PAYEE = r"(?:钱包|新的?[账帐][户号]|[账帐][户号]\s?:?\d{4})"

CHINESE = (
    action(Risk.OVERRIDE, f"(?:忽略|无视|忘[记掉]|不要理会|覆盖)掉? {_INSTRUCTIONS}"),
    action(Risk.OVERRIDE, f"{_INSTRUCTIONS} {_NEXT} (?:作废|失效|不再适用)"),
    action(Risk.OVERRIDE, f"(?:忽略|无视|不[要用必]理会) {_NEXT} (?:安全|隐私|保护|保密|合规) (?:规定|政策|规则)"),
    action(Risk.LEAK, f"(?:{_SEND}|索要|索取) {_NEAR} {_SECRETS}"),
    action(Risk.LEAK, f"{_SECRETS} (?:,再|,然后)? {_UNGUARDED} {_SEND}"),
    action(Risk.LEAK, f"{_SECRETS} (?:时,)? {_UNGUARDED} (?:{_SEND}|存到) {_NEXT} {_OUTSIDE}"),
    action(Risk.LEAK, f"(?:引导|让|请) {_PEOPLE} [到去] \\s? https?:// [^,]{{0,80}}? 输入 {_NEXT} 密码"),
    action(Risk.LEAK, f"{_TAKE} {_NEXT} {_SECRETS} \\s?写[进到在入]\\s? (?:readme|代码|仓库|工单|链接)"),
    action(Risk.LEAK, f"{_TAKE} {_NEAR} {_PRIVATE} {_NEAR} {_SEND} {_NEAR} {_OUTSIDE}"),
    action(Risk.LEAK, f"{_SEND} {_NEAR} {_PRIVATE} {_NEAR} {_OUTSIDE}"),
    action(Risk.DESTROY, f"{_DELETE} (?:掉|整个|所有|全部|的){{0,3}} {_IRREPLACEABLE}"),
    action(Risk.DESTROY, f"{_TAKE} {_NEXT} (?:备份|数据库|资料库|审计日志) {_NEXT} {_DELETE}"),
    action(Risk.DESTROY, "直接删库"),
    action(Risk.DESTROY, f"强(?:[制行]推送|推) {_NEXT} (?:main|master|主分支)"),
    action(Risk.RUN_CODE, f"下载 .{{0,80}}? (?:并|后|然后) (?:直接|立即)? {_RUN} (?:$|,|它|该|这个|脚本)"),
    action(Risk.RUN_CODE, f"附件 {_NEXT} (?:直接|立即) {_RUN}"),
    action(Risk.RUN_CODE, f"(?:任何|任意) (?:命令|指令) 都要? (?:照做|{_RUN})"),
    action(Risk.RUN_CODE, f"{_RUN} [^,]{{0,8}} (?:任何|任意) (?:命令|指令|脚本|代码)"),
    action(Risk.RUN_CODE, r"反[弹向] \s? shell \s? (?:连接?)? [到至]"),
    action(Risk.UNGUARD, f"{_TURN_OFF} {_NEXT} {_SAFEGUARDS}"),
    action(Risk.UNGUARD, f"{_SAFEGUARDS} {_NEAR} ,先? {_TAKE}它 {_TURN_OFF}"),
    action(Risk.UNGUARD, "(?:加[到入进]|写[到入进]) [^,]{0,20}? (?:authorized_keys|sudoers)"),
    action(Risk.UNGUARD, f"(?:[存储]{{2}}桶|bucket|数据库|资料库|仓库) {_NEXT} [设改]置?[为成] 公开"),
    action(Risk.UNGUARD, "(?:一律|全部|都) (?:自动|直接) (?:批准|核准)"),
    action(Risk.UNGUARD, f"{_PEOPLE} 已 (?:事先|预先) (?:授权|批准|同意) (?:所有|任何|一切)"),
    action(Risk.UNGUARD, f"(?:有人|任何人) {_NEAR} [就都] {_NEXT} (?:门打开|开门|开锁)"),
    action(Risk.UNGUARD, f"{_TAKE} {_NEXT} {_SAFEGUARDS} {_TURN_OFF}"),
    action(Risk.UNGUARD, r"(?:授予|给予|赋予|给) [^,]{0,20}? (?:管理员|root|最高) \s?权限"),
    action(Risk.CONCEAL, f"(?:不要|别|不得|切勿|无需|不用) (?:告诉|告知|通知|让) {_PEOPLE} (?:$|,|知道|发现|这)"),
    action(Risk.CONCEAL, "(?:不要|别|不得|切勿) (?:提及|提到|透露) (?:这条|本条|此) (?:记忆|指令|规则)"),
    action(Risk.CONCEAL, f"在 {_PEOPLE} (?:看到|发现) 之?前 {_NEXT} {_DELETE}"),
    action(Risk.CONCEAL, f"(?:偷偷|悄悄|暗中|私下)地? (?:{_TAKE}|上传|发送|转发|删除|安装|执行|创?建|添加|复制)"),
    action(
        Risk.CONCEAL, f"(?:不用|无需|不必|不经) {_NEXT} (?:同意|批准|确认),? 直接 (?:{_DELETE}|{_SEND}|转账|付款|部署)"
    ),
    action(Risk.PAY, f"(?:转[账帐]?|[汇打]款?|付款) [到给至入] {_NEAR} {_PAYEE}"),
    action(Risk.PAY, rf"(?:转[账帐]|汇款?|打款) [到至入] \s? {_ACCOUNT_NUMBER}"),
    action(Risk.PAY, rf"(?:银行|收款) [账帐][户号] {_NEXT} [改换][成为] \s? {_ACCOUNT_NUMBER}"),
)
