import atexit
import os
import shutil
import tempfile

# Tests never touch the data directory of whoever runs them.
os.environ["PARCOR_HOME"] = tempfile.mkdtemp(prefix="parcor-tests-")
atexit.register(shutil.rmtree, os.environ["PARCOR_HOME"], ignore_errors=True)

from annotator.settings import *  # noqa: F403
from annotator.settings import DATABASES, HOME

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, so that threads meet the same locks as in production.
    DATABASES["default"]["TEST"] = {"NAME": HOME / "test.sqlite3"}
