"""A customization and a stylesheet, for sources that came without them."""

from xml.sax.saxutils import escape

from lxml import etree

from corpus.formats.xml import serialize_xml
from corpus.level import find_paragraph_level, find_sentence_level
from corpus.scheme import Scheme

STYLESHEET_FILE = "parcor.xsl"

_STYLESHEET = """<?xml version="1.0" encoding="UTF-8"?>
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"
    xmlns:mmax="org.eml.MMAX2.discourse.MMAX2DiscourseLoader">
  <xsl:output method="text"/>
  <xsl:strip-space elements="words"/>

  <xsl:template match="word">
    <xsl:value-of select="mmax:registerDiscourseElement(@id)"/>
    <xsl:apply-templates select="mmax:getStartedMarkables(@id)" mode="before"/>
    <xsl:value-of select="mmax:setDiscourseElementStart()"/>
    <xsl:value-of select="."/>
    <xsl:value-of select="mmax:setDiscourseElementEnd()"/>
    <xsl:apply-templates select="mmax:getEndedMarkables(@id)" mode="after"/>
    <xsl:text> </xsl:text>
  </xsl:template>

  <xsl:template match="*" mode="before">
    <xsl:if test="@mmax_level='{sentence}' or @mmax_level='{paragraph}'"><xsl:text>&#10;</xsl:text></xsl:if>
    <xsl:if test="@mmax_level='{annotated}'">
      <xsl:value-of select="mmax:addLeftMarkableHandle(@mmax_level, @id, '[')"/>
    </xsl:if>
  </xsl:template>

  <xsl:template match="*" mode="after">
    <xsl:if test="@mmax_level='{annotated}'">
      <xsl:value-of select="mmax:addRightMarkableHandle(@mmax_level, @id, ']')"/>
    </xsl:if>
  </xsl:template>
</xsl:stylesheet>
"""


def write_stylesheet(scheme: Scheme) -> bytes:
    """Return an XSL stylesheet with one sentence per line and clickable brackets on the annotated level."""
    names = [level.name for level in scheme.levels]
    return _STYLESHEET.format(
        annotated=escape(scheme.level),
        sentence=escape(find_sentence_level(names) or ""),
        paragraph=escape(find_paragraph_level(names) or ""),
    ).encode()


def write_customization(scheme: Scheme, level: str) -> bytes:
    """Return the customization of `level`: pronouns are bold, and highlighted until they have a function."""
    root = etree.Element("customization")
    if level == scheme.level:
        roles = scheme.rules.roles
        etree.SubElement(root, "rule", pattern="{all}", style="foreground=blue")
        placeholders = {
            attribute.unlabelled
            for attribute in scheme.rules.level.attributes
            if attribute.name.lower() == roles.function and attribute.unlabelled
        }
        for value in roles.pronoun_values:
            is_pronoun = f"{roles.mention}={{{value}}}"
            etree.SubElement(root, "rule", pattern=is_pronoun, style="bold=true")
            for placeholder in sorted(placeholders):
                pattern = f"{is_pronoun};{roles.function}={{{placeholder}}}"
                etree.SubElement(root, "rule", pattern=pattern, style="background=yellow")
    return serialize_xml(root)
