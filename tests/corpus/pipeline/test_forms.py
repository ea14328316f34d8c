import subprocess
import sys

import pytest

from corpus.pipeline.forms import get_form_class, get_markable_form_class
from corpus.pipeline.languages import get_language_rules, get_supported_languages
from corpus.schemes import built_in_scheme

# From Guillou (2016), tables B.1 and B.2.
APPENDIX_B = [
    ("en", "first-person personal", "I,we,us,me"),
    ("en", "second-person personal", "you"),
    ("en", "third-person personal", "he,she,him,her,it,they,them,he or she"),
    ("en", "possessive", "my,mine,our,ours,your,yours,his,hers,its,their,theirs,his or her,one’s"),
    ("en", "relative/demonstrative", "which,who,whom,whose,where,this,that,these,those"),
    (
        "en",
        "reflexive",
        "himself,herself,itself,themselves,themself,yourself,ourself,yourselves,myself,oneself",
    ),
    ("en", "pronominal adverb", "hereby,hereinbefore,therefore,therethroughout,whereas,wherewithout"),
    ("de", "first-person personal", "ich,mich,mir,wir,uns"),
    ("de", "second-person personal", "euch,Sie,Ihnen,du,dich,dir"),
    ("de", "third-person personal", "er,sie,es,ihn,ihm,ihr,ihnen,er oder sie,man"),
    ("de", "possessive", "meiner,deiner,seiner,ihrer,unser,euer,eures,Ihres,mein,seinem,unseres"),
    (
        "de",
        "relative/demonstrative",
        "dieser,jenes,der,dass,des,dessen,derer,was,wer,wo,welchen,dies,desjenigen",
    ),
    ("de", "reflexive", "sich,sich selbst,einander,er selbst,du selbst"),
    ("de", "pronominal adverb", "damit,darüber,wovon,worauf"),
    ("de", "other", "all das,alles andere,beides,drei,etwas,jedem,jemanden,nichts,solche,vielen"),
]


@pytest.mark.parametrize(("language", "expected", "forms"), APPENDIX_B)
def test_the_classes_of_the_thesis(language, expected, forms):
    assert {form: get_form_class(form, language) for form in forms.split(",")} == dict.fromkeys(
        forms.split(","), expected
    )


@pytest.mark.parametrize(
    ("language", "expected", "forms"),
    [
        ("pt", "possessive", "a sua,Os seus,na minha,do seu"),
        ("pt", "relative/demonstrative", "o que,de quem,em que"),
        ("pt", "third-person personal", "fazê-lo,disseram-lhes"),
        ("pt", "reflexive", "trata-se"),
        ("pt", None, "é,estão,a casa,a sua casa,guarda-chuva"),
        ("fr", "relative/demonstrative", "ce qui,ceux qui"),
        ("fr", "third-person personal", "est-il"),
        ("fr", None, "ma main,importe quoi,l'eau"),
    ],
)
def test_a_pronoun_that_is_marked_with_its_article_or_verb(language, expected, forms):
    assert {get_markable_form_class(form, language) for form in forms.split(",")} == {expected}


def test_clitics_other_words_and_other_languages():
    assert get_form_class("-t-il", "fr") == get_form_class("-lo", "pt") == "third-person personal"
    assert get_form_class("dog", "en") is None
    assert get_form_class("io", "it") is None


@pytest.mark.parametrize("language", get_supported_languages())
def test_every_form_of_we_gets_an_audience(language):
    attributes = built_in_scheme("parcor-spoken", language).rules.level.attributes
    listed = next(attribute.forms for attribute in attributes if attribute.id == "audience_we")
    pronouns = get_language_rules(language).pronouns
    assert {
        form for form, pronoun in pronouns.items() if (pronoun.person, pronoun.number) == (1, "plural")
    } <= set(listed)


def test_classes_and_segmenting_do_not_load_spacy():
    code = (
        "import sys; from corpus.pipeline import forms, premark, segment; forms.get_form_class('sie', 'de');"
        "segment.segment([['Ja. Nein.']], 'de'); sys.exit('spacy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
