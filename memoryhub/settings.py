from pathlib import Path
from urllib.parse import urlsplit

from memoryhub import environment, limits

PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside the package; a checkout keeps them beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent

_hub = environment.HubSettings.read()

DATA_DIR = environment.data_folder()
BACKUP_DIR = DATA_DIR / "backups"
BACKUPS_ARE_ENCRYPTED = bool(environment.backup_keys())
BACKUP_BUCKET = environment.BucketSettings.read_if_set()
SECRET_KEY = _hub.secret_key or environment.stored_secret_key(DATA_DIR)
DATABASES = {"default": _hub.database(DATA_DIR)}
REDIS_URL = _hub.redis_url or None
EMAIL_HOST, EMAIL_BACKEND = "", "django.core.mail.backends.dummy.EmailBackend"
if _mail := environment.MailSettings.read_if_set():
    globals().update(_mail.for_django())

MODEL_DIR = environment.Paths.read().model_dir
EMBEDDING_MODEL = _hub.embedding_model
JUDGE_MODEL = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
ENDPOINT = environment.EndpointSettings.read_if_set()
ENDPOINT_DAILY_PAIRS = _hub.endpoint_daily_pairs

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
SECURE_REDIRECT_EXEMPT = ["^(healthz|readyz|metrics)$"]
PUBLIC_URL: str | None = None
if _hub.url:
    _public = urlsplit(_hub.url)
    PUBLIC_URL = f"{_public.scheme}://{_public.netloc}"
    ALLOWED_HOSTS.append(_public.hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
    if _public.scheme == "https":
        SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = True
        SECURE_SSL_REDIRECT, SECURE_SSL_HOST = True, _public.netloc
        SECURE_HSTS_SECONDS, SECURE_HSTS_INCLUDE_SUBDOMAINS = 365 * 24 * 60 * 60, True
        # Browsers' preload list binds a whole domain for years, which only its holder can choose.
        SILENCED_SYSTEM_CHECKS = ["security.W021"]

INSTALLED_APPS = [
    "memoryhub",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "django_htmx",
    "ninja",
]

MIDDLEWARE = [
    "memoryhub.web.middleware.strict_headers_middleware",
    "memoryhub.web.middleware.https_middleware",
    "django.middleware.security.SecurityMiddleware",
    "memoryhub.api.health.probes_middleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "memoryhub.web.middleware.BodyLimitMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "memoryhub.web.locales.own_locale_middleware",
    "memoryhub.web.middleware.SignInRequiredMiddleware",
    "memoryhub.web.middleware.RefusalMiddleware",
    "memoryhub.api.problems.wrong_method_middleware",
]

ROOT_URLCONF = "memoryhub.urls"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "libraries": {"memoryhub": "memoryhub.web.tags"},
        },
    },
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
# Served from where they are installed, so that there is no collectstatic step.
WHITENOISE_USE_FINDERS = True

AUTH_USER_MODEL = "memoryhub.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "memoryhub.accounts.passwords.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign_in"
LOGIN_REDIRECT_URL = "home"
CSRF_FAILURE_VIEW = "memoryhub.web.problems.csrf_failure"
# Cookies ignore ports, so Django's default names would clash with other projects on localhost.
SESSION_COOKIE_NAME = "memoryhub_session"
CSRF_COOKIE_NAME = "memoryhub_csrf"
LANGUAGE_COOKIE_NAME = "memoryhub_language"
LANGUAGE_COOKIE_AGE = 365 * 24 * 60 * 60
# Some addresses hold a secret, such as an invitation's.
SECURE_REFERRER_POLICY = "same-origin"
PASSWORD_RESET_TIMEOUT = 24 * 60 * 60

ACCOUNT_ADAPTER = "memoryhub.web.accounts.adapters.AccountAdapter"
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_REAUTHENTICATION_METHODS = ["password", "mfa"]
ACCOUNT_REAUTHENTICATION_TIMEOUT = 5 * 60
ACCOUNT_SESSION_REMEMBER = True
MFA_RECOVERY_CODES_SHOW_ONCE = True
MFA_TOTP_ISSUER = "memoryhub"
MFA_TOTP_TOLERANCE = 1
SOCIALACCOUNT_ADAPTER = "memoryhub.web.accounts.oidc.SocialAccountAdapter"
SOCIALACCOUNT_EMAIL_VERIFICATION = "none"
OIDC = environment.OidcSettings.read_if_set()

ALLAUTH_TRUSTED_PROXY_COUNT = _hub.proxies or 0
# Behind proxies that we were not told of, everyone may share an address, and a limit on it would shut them all out.
_by_address = "" if _hub.proxies is None else "30/5m/ip,"
ACCOUNT_RATE_LIMITS = {
    "login": None,
    "login_failed": f"{_by_address}5/5m/key",
    "reset_password": f"{_by_address}3/h/key",
}
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "memoryhub_cacheentry",
        # A full cache drops entries, so a small one could be flooded until it forgot an account's failures.
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}

REQUESTS_PER_MINUTE = _hub.requests_per_minute
DATA_UPLOAD_MAX_MEMORY_SIZE = limits.BODY_BYTES
DATA_UPLOAD_MAX_NUMBER_FILES = limits.UPLOAD_FILES
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文"), ("zh-hant", "繁體中文")]
TIME_ZONE = "UTC"

METRICS_TOKEN = _hub.metrics_token
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {
            "class": "memoryhub.core.logs.DiscreetFormatter",
            "format": "{asctime} {levelname} {name} {message}",
            "style": "{",
        },
        "json": {"class": "memoryhub.core.logs.JsonFormatter"},
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": _hub.log_format}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        # A refusal is an answer, not an incident.
        "django.request": {"level": "ERROR"},
        "django.security.csrf": {"level": "ERROR"},
        # Celery gives a logger with no handler one of its own, which would tell all.
        "celery.task": {"handlers": ["stderr"], "propagate": False},
        "memoryhub.management": {"level": "INFO"},
    },
}
