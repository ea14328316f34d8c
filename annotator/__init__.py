"""The web tool: a Django project with one small app for each job."""

from importlib.metadata import version


def get_release() -> str:
    return version("parcor-annotator")
