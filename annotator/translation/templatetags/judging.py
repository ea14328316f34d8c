from django import template

from annotator.translation.access import get_open_queues

register = template.Library()
register.simple_tag(get_open_queues)
