"""Filters and tags that every template has."""

from django import template
from django.conf import settings
from django.template.defaulttags import querystring
from django.urls import reverse
from django.utils.html import format_html

from corpus.languages import get_language_name, is_right_to_left

register = template.Library()
register.filter("language", get_language_name)


@register.simple_tag
def sign_on_provider() -> str:
    """Return the provider's display name, or "" if single sign-on is not configured."""
    return settings.OIDC_NAME if settings.OIDC_ISSUER else ""


@register.filter
def direction(language: str) -> str:
    return "rtl" if is_right_to_left(language) else "ltr"


@register.simple_tag(takes_context=True)
def project_tab(context: template.Context, tab: str, view: str, label: str) -> str:
    layout = '<a href="{}" aria-current="page">{}</a>' if context.get("tab") == tab else '<a href="{}">{}</a>'
    return format_html(layout, reverse(view, args=[context["project"].pk]), label)


@register.simple_tag(takes_context=True)
def sort_head(context: template.RequestContext, key: str, label: str, style: str = "") -> str:
    """Return a column heading that sorts the list by `key`, in reverse on a second click."""
    order = {key: "ascending", f"-{key}": "descending"}.get(context.request.GET.get("sort", ""), "none")
    query = querystring(context, sort=f"-{key}" if order == "ascending" else key, page=None)
    return format_html('<th class="{}" aria-sort="{}"><a href="{}">{}</a></th>', style, order, query, label)
