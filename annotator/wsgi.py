import os

from django.core.wsgi import get_wsgi_application

from annotator.site.running_lock import start_running_lock

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotator.settings")
application = get_wsgi_application()
start_running_lock()
