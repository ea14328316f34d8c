from django import template

from corpus.pipeline.premark import can_premark

register = template.Library()
register.filter("can_premark", can_premark)
