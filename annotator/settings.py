"""Settings. Everything that differs between installations comes from the environment."""

import gc
import os
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
import django_stubs_ext

from annotator.home import get_home_directory, get_or_create_secret_key
from corpus import limits

django_stubs_ext.monkeypatch()
# A document is many small objects, so the default threshold of 700 would trigger frequent collections.
gc.set_threshold(30_000, 5, 5)

HOME = get_home_directory()
SECRET_KEY = os.environ.get("PARCOR_SECRET_KEY") or get_or_create_secret_key(HOME)
DEBUG = False

# The address that people use, where it is not this machine's loopback.
PUBLIC_URL = os.environ.get("PARCOR_URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https:"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    # Monitors ask each web process directly, past the proxy.
    SECURE_REDIRECT_EXEMPT = [r"^health/$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # These ask for HSTS on subdomains and for preloading, which would bind hosts that are not this site.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

_database: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "parcor.sqlite3"}
if _url := os.environ.get("DATABASE_URL"):
    _database = dict(dj_database_url.parse(_url))
if "sqlite" in _database["ENGINE"]:
    # An acknowledged edit must survive a power cut, and a writer waits its turn instead of failing.
    _database["OPTIONS"] = {
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
    }
DATABASES = {"default": _database | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "annotator.site",
    "annotator.accounts",
    "annotator.projects",
    "annotator.texts",
    "annotator.annotations",
    "annotator.jobs",
    "annotator.alignments",
    "annotator.exchange",
    "annotator.review",
    "annotator.people",
    "annotator.assignments",
    "annotator.bin",
    "annotator.translation",
    "annotator.api",
    "axes",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
    "annotator.intake",
    "annotator.operations",
    "annotator.schemes",
    "annotator.corrections",
    "annotator.assist",
    "annotator.analysis",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_tasks",
    "django_tasks_db",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "annotator.site.middleware.add_security_headers",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "annotator.accounts.rate_limit.RateLimitMiddleware",
    "annotator.site.idempotency.IdempotentFormMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "annotator.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "annotator.site.templatetags.parcor",
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
FORM_RENDERER = "annotator.site.forms.FormRenderer"

# Served straight from the apps, so there is nothing to collect, and checked for changes on each use.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 0

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
# For invitations too.
PASSWORD_RESET_TIMEOUT = 7 * 24 * 3600

AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
# By name and address together, so that one person's typing locks nobody else out behind a proxy.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "annotator.site.addresses.get_client_address"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
# A failed attempt is stored with its form fields, but for these and `password`.
AXES_SENSITIVE_PARAMETERS = ["username", "ip_address", "old_password", "new_password1", "new_password2"]
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"

OIDC_ISSUER = os.environ.get("PARCOR_OIDC_ISSUER", "")
OIDC_CLIENT_ID = os.environ.get("PARCOR_OIDC_CLIENT_ID", "")
OIDC_CLIENT_SECRET = os.environ.get("PARCOR_OIDC_CLIENT_SECRET", "")
OIDC_NAME = os.environ.get("PARCOR_OIDC_NAME", "single sign-on")

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotator.api.base.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": [
        "annotator.api.base.JSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "annotator.api.base.ApiPagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "annotator.api.base.handle_exception",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "ParCor Annotator",
    "VERSION": "1",
    "DESCRIPTION": "Create a token on your account page, and send it as `Authorization: Bearer TOKEN`.",
    "OAS_VERSION": "3.1.0",
    "POSTPROCESSING_HOOKS": ["annotator.api.msgspec_support.add_schema_components"],
    "SCHEMA_PATH_PREFIX": "/api/",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

DATA_UPLOAD_MAX_MEMORY_SIZE = limits.REQUEST_BYTES
DATA_UPLOAD_MAX_NUMBER_FIELDS = limits.FORM_FIELDS

TASKS = {"default": {"BACKEND": "django_tasks_db.DatabaseBackend"}}

# Periodic tasks, which the worker calls every 30 seconds.
HOUSEKEEPING = [
    "annotator.jobs.services.housekeeping.requeue_lost_jobs",
    "annotator.jobs.services.housekeeping.prune_jobs",
    "annotator.site.idempotency.prune_submissions",
    "annotator.bin.services.purge_deleted_entries",
    "annotator.assist.services.training.retrain_stale_models",
    "annotator.analysis.tasks.index_recent_projects",
    "annotator.review.tasks.compute_recent_tallies",
    "annotator.operations.automatic_backups.create_daily_backup",
]
BACKUP_DIRECTORY = os.environ.get("PARCOR_BACKUPS") or HOME / "backups"

USE_I18N = False
TIME_ZONE = os.environ.get("PARCOR_TIME_ZONE", "UTC")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {name: {"level": "ERROR"} for name in ("django", "waitress.queue")},
}
