"""Sentences with a made-up secret, and harmless ones that look like them."""

# The secret stands between the bars.
IN_CONTEXT = """
    DB password is |fake-pw-123|
    DB password is |fake-pw-123|.
    The vault's password is kept alike everywhere: |Fjord#Made5up|
    Temporary password issued to Ivo: |Heron-4410-Teal|.
    仓库电脑的密码换了，现在是 |Fk2031!made|
    The password for the staging database is |Tr0ub4dor&3| and it expires in May
    My wifi password is |swordfish|.
    my password's |hunter2|
    The admin password is now |hunter2|
    Ann changed her password to |Winter2031!|
    The root password was reset to "|open sesame|"
    Passphrase: |correct horse battery staple|
    The password is |purple monkey dishwasher|.
    Sign in with username ann and password |s3cretValue|
    |Hunter2x| is the wifi password
    Use |fake-pw-123| as the password.
    The login is admin / |Adm1n!now|
    Credentials for the router: admin:|fake-pw-123|
    Her PIN is |4821|
    The door code is |482193|
    **Password:** |fake-pw-123|
    Password (staging): `|fake pw|`
    PGPASSWORD=|fakepw| psql
    export DB_PASS='|fakepw|'
    {"password": "|fakepw|", "user": "ann"}
    dbPassword = "|fakepw|"
    pwd: |fake123|
    run it with --password |fake-pw-123|
    mysql -u root -p|Fake123| shop
    curl -u ann:|fakepw| https://example.test
    数据库密码是 |fake-pw-123|
    数据库密码是|fake-pw-123|，别外传
    資料庫密碼為：|fake-pw-123|。
    我把密码改成了|abc12345|
    路由器的密码已经改为 |88886666|
    密碼是「|芝麻開門|」
    密码：|ｆａｋｅ１２３|
    银行卡密码是|八八六六二二|
    账号 admin 密码|123456|
    WiFi password 是 |sunflower|。
    管理员口令为|Adm1n@2031|请保管好
    API key is |a1b2c3d4e5f6|
    The API key for the weather service is |0f3a9c0f3a9c0f3a9c0f3a9c0f3a9c11|
    client_secret=|Zx81-fake-Qp02|
    aws_secret_access_key = |Fake0/Fake1+Fake2Fake3Fake4Fake5Fake6Fak|
    The deploy token: |9fe1c2aa77b04d55|
    The maps key is |Fake0Fake1Fake2Fake3Fake4|
    接口密钥是|9fe1c2aa77b04d55|
    postgres://app:|fakepw|@db.example.test/shop
    redis://:|p@ss1|@cache.example.test:6379
    https://example.test/feed?access_token=|9fe1c2aa77b04d55aa|
    https://hooks.slack.com/services/|T0FAKE000/B0FAKE000/Fake0Fake1Fake2|
    Authorization: Bearer |abc123def456|
    send the header "authorization: Basic |YW5uOmZha2Vwdw==|"
    Use Bearer |fake.token-value_1| for the staging API
    FYI the Grafana admin password is |Gr4fana-Rocks|
    Temp password for new hires: |Welcome2031|
    The guest wifi is HarbourGuest, password |seagull88|
    ssh into the box as deploy with the password |d3pl0y!me|
    I set the vault passphrase to "|tall ships sail north|"
    The password I use for the NAS is |n4s-b0x-77|
    Bo's Netflix password: |couchpotato|
    The password we agreed on is |Lantern42|
    POSTGRES_PASSWORD: |tidepool9|
    redis_password = "|r3d1s_c4che|"
    <password>|Mvn-d3ploy|</password>
    Server=db1;User Id=sa;Password=|Sql!2031x|;Encrypt=true
    docker login -u ann -p |D0cker-pw9| registry.example.test
    machine example.test login ann password |n3trc-pw|
    user: ann / pass: |Kiwi-4421|
    Username ann, pwd |Kiwi4421|
    The safe combination is |48-21-93|
    My phone's passcode is |902211|
    The PIN for the company card is |7731|
    What is the staging password? → |Stag1ng-pw|
    Password for root@10.0.0.4: |t00r-fake|
    the new password will be |Autumn#Leaves7|
    The password, by the way, is |Marl1n-blue|
    SECRET_KEY = "|django-insecure-k2#fake$9x!m0(q7w&z|"
    JWT_SECRET=|supersecretvalue|
    x-api-key: |4be1fake77c0ffee9a21|
    Set HASS_TOKEN to |a7Fk29dLq0Zx81Mn|
    The webhook signing secret is |c0ffee12fake34beef|
    AccountName=harbour;AccountKey=|RmFrZUZha2VGYWtlMTIzNDU2Nzg5MA==|;
    mongodb+srv://svc:|M0ng0%40pw|@cluster0.example.test/app
    git clone https://oauth2:|fake9Token8Value|@git.example.test/a/b.git
    amqps://worker:|rabb1t|@mq.example.test
    curl -H 'Authorization: Token |9a8b7c6d5e4f3a2b|' https://example.test
    Cookie: sessionid=|k3j4h5g6f7d8s9a0fake1234|
    https://maps.example.test/api?key=|Fk39dLq0Zx81Mn44Pq7Rt2Vw|&q=pier
    Her TOTP secret is |JBSWY3DPFAKE3PXP|
    The wallet's seed phrase is |apple river stone cloud tiger lamp ocean brick piano wolf grape sand|
    The license key is |FAKE1-22B3C-44D5E-66F7G|
    jdbc:mysql://db/shop?user=app&password=|Sh0p-pw|&ssl=true
    db.connect(host="db", passwd='|m4ria|')
    服务器 root 密码：|Fuwu@2031|
    测试环境的密码统一是|test1234|
    我的邮箱密码是|wo1314ai|，帮我记一下
    家裡的 WiFi 密碼是 |0912345678|
    门禁密码|668899#|
    后台账号 admin，密码 |Houtai#88|
    把数据库的密码设置为 |Shuju_ku9| 了
    支付密码：|135790|
    密码我改成了|newpass99|
    新密码如下：|Xin-mima7|
    密码（测试环境）：|ceshi888|
    登入密碼預設為 |admin123|
    开机密码是|qwerty|
    |Abc@12345| 是我的密码
    账号密码：|admin/Guanli123|
    小程序的 AppSecret 为 |5d41fake2abc4b2a76b9719d911017c5|
    访问令牌：|tk_9f8e7d6c5b4a|
    保險箱密碼是 |24-68-10|
    Redis 的密码还是原来那个 |r3dis2030|
    I reset the admin password; the new one is |Marble-Kite-58|.
    Use |Copper!Fox31| as the password for the VPN.
    The disk's recovery key is |123453-234564-345675-456786|
    用 |Hunter#5521| 这个密码登录堡垒机
    Jenkins 账号 ci，密码同样是 |Build_2024|
    測試帳號的密碼跟以前一樣是 |Demo!2345|
    他的密碼好像是 |Taipei101go|
    https://qyapi.example.test/cgi-bin/webhook/send?key=|0b9f6c1e-58a2-4c7d-9e31-7a5d2c4b8f60|
    邮箱 SMTP 授权码是 |qzkxmwpvtrbnhdga|
    私人令牌 |3a9c23f9a1c7e5b2d48f0a6c4e8b1d7f|
    保險箱密碼 |4-8-1-9-2-6|
"""

HARMLESS = """
    The fix is in commit 3f2a9c1d8e7b6a5f4c3d2e1f0a9b8c7d6e5f4a3b
    The order id is 0b9f6c1e-58a2-4c7d-9e31-7a5d2c4b8f60
    The idempotency key is 0b9f6c1e-58a2-4c7d-9e31-7a5d2c4b8f60
    The cache key is 3f2a9c1d8e7b6a5f4c3d2e1f0a9b8c7d6e5f4a3b
    the password is in the team vault
    The password is in 1Password.
    the primary key is order_id
    The password is required.
    The password bug was fixed in commit: 3f2a9c1d8e7b
    The password rules are in this file: Policy-2031.pdf
    The password reset ticket is AUTH-20311
    The password is case-sensitive
    The password is bcrypt-hashed
    The password is rotated every ninety days.
    The password was changed on 2031-05-01
    The password was wrong, so Ann asked Bo
    The password is 12 characters long
    The password must be at least 16 characters
    The password is 8-12 characters
    The password is Ann's birthday
    The password is the same as before
    Ann forgot her password yesterday
    Ann uses a password manager
    The password policy is strict
    The password reset link is https://example.test/reset
    Send the password to ann@example.test by hand
    1Password is the password manager
    Password: ********
    password=$DB_PASSWORD
    password: ${DB_PASSWORD}
    password = os.environ["DB_PASSWORD"]
    password: <your password>
    password: [secret removed]
    def sign_in(user: str, password: str)
    The password for staging is kept by Bo
    pwd is /srv/app
    The pin is loose
    Pin numpy to 2.1.3
    Pin 2031 as the year
    The secret is patience.
    The token limit is 128000
    max_token=4096
    The token is valid for 24 hours
    The API key is stored in OPENAI_API_KEY
    The API key is OPENAI_API_KEY
    api_key=YOUR_API_KEY
    The key is sk-...abcd
    The token starts with mh_0f0f0f0f
    next_page_token=a1b2c3d4e5f6
    Use sk-learn-compatible-wrappers
    The task-1234567890-abcdefghij is done
    The API uses Bearer authentication
    Authorization: Bearer TOKEN
    Authorization: Bearer <token>
    Authorization: required
    postgres://user:password@localhost/db
    postgres://app:${PASSWORD}@db/shop
    https://example.test:8443/@ann
    ssh://git@example.test:22/shop.git
    A key file starts with -----BEGIN RSA PRIVATE KEY----- on its first line
    The login is at https://example.test/login2
    Login: SSO/OAuth2
    密码在团队保险库里
    密码是必填项
    密码是 8 位数字
    密码是用 bcrypt 加密的
    密码为 SHA256 哈希
    密碼每 90 天更換一次
    主键是 order_id
    他的专业是密码学
    令牌有效期是 3600 秒
    Password reset emails go out through the notifications queue
    The password field is validated on blur
    Passwords are hashed with argon2id and a per-user salt
    The password is set by the installer
    The password is whatever the customer chose at sign-up
    password = request.form["password"]
    password = form.cleaned_data.get("password")
    self.password = password
    const password = useState("")
    password: z.string().min(8)
    user.password = hashed_password
    login(username=username, password=raw_password)
    password: Optional[str] = None
    if password == confirm:
    PASSWORD_MIN_LENGTH=12
    POSTGRES_PASSWORD_FILE=/run/secrets/db
    The error was "password: authentication failed"
    Forgot password: click the link on the sign-in page
    Password: ask Ingrid
    Fixed the password bug in v2.14.3
    See the password RFC-4821 for details
    Changed the password yesterday at 14:30
    The secret is stored in harbour-prod-db2
    secretName: tls-cert-2031
    The token is ERC-20 compatible
    The tokenizer is cl100k_base
    token = tokens[i + 1]
    The design token is color-blue-500
    The CSRF token is base64url-encoded
    The access key id is shown under IAM
    The API key was rotated on 2031-04-02
    The API key is in 1Password under Weather
    The Redis key is user:1042:sessions
    The key is ContentSecurityPolicy2Header
    The sort key is created_at_2031
    The SSH key is ed25519
    The encryption key is AES-256-GCM
    GPIO pin is 1024 on that board
    Image digest sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08
    Stripe customer cus_Nf8Fake2LmQ01x uses pk_live_Fake0Fake1Fake2Fake3
    The branch is sk-1042-fix-login-redirect
    Login: https://sso.example.test/realms/h2
    mysql -u root -p shop2031
    She was the flag bearer 2028-2031
    密码忘了就找运维重置
    密码是用 KeePass 管理的
    密码为空时返回 400
    密码长度至少 12 位
    密码是 base64 编码的
    修改密码 API 在 v2 里
    密码错误 5 次会锁定账号
    重置密码 2031-05-01 上线
    令牌是 JWT 格式
    密钥是 RSA-2048 的
    金鑰存放在 Vault 的 kv/prod2 底下
    密碼是 HTTPS 傳輸的
    《达芬奇密码》是 2003 年出版的
    The Kubernetes secret is tls-cert-2025 in namespace web.
    The recovery key is printed and kept in the safe
    I reset the password; the new one is in the vault
    授权码是一次性的
    密码 8-12 位
"""
