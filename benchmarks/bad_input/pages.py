"""Requests every URL as an admin, with invalid values in each field that a page has or a view reads."""

import argparse
import logging
import os
import sys
import tempfile

from tests.support.invalid_requests import INVALID_VALUES, create_demo_admin, send_invalid_requests


def main() -> int:
    import django

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=INVALID_VALUES, help="these odd values")
    parser.add_argument("--together", action="store_true", help="in all fields of a form at once")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(PARCOR_HOME=home, DJANGO_SETTINGS_MODULE="tests.settings")
        django.setup()
        logging.disable()
        from annotator.site.command import migrate_if_needed

        migrate_if_needed()
        request_count = failure_count = 0
        invalid_values = {name: INVALID_VALUES[name] for name in options.only or INVALID_VALUES}
        for line in send_invalid_requests(*create_demo_admin(), invalid_values, singly=not options.together):
            request_count, failure_count = request_count + 1, failure_count + bool(line)
            print(line, end=line and "\n", flush=True)
    print(f"{request_count:,} requests, {failure_count} server errors")
    return bool(failure_count)


if __name__ == "__main__":
    sys.exit(main())
