import pytest
from sklearn.metrics import f1_score

from corpus.errors import InputError
from corpus.translation.prediction import default, discomt, luong
from corpus.translation.prediction.scoring import score_predictions
from corpus.translation.prediction.task import PronounGap
from tests.support.french_fixtures import build_fake_reader, build_prediction_file

pytestmark = pytest.mark.model

LINE = "elle\tElle\tIt sleeps .\tREPLACE_0 dort .\t0-0 1-1 2-2\n"


def parse_table(text):
    return discomt.read_table(text.encode(), "gaps.tsv")


def test_only_the_first_column_is_replaced():
    text = '\tx y\t" It saw it\t" REPLACE_1 REPLACE_3 voit\t0-0 1-1\n\n\t\tYes\tOui\t\n'
    table = parse_table(text)
    assert discomt.parse_task(table).gaps == [PronounGap(0, 1, 1), PronounGap(0, 3, 2)]
    assert discomt.format_predictions(table, ["il", "OTHER"]) == "il OTHER" + text


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("\tElle", "", "5 columns"),
        ("REPLACE_0", "REPLACE_3", "names no word"),
        ("2-2", "2-7", "outside its sentence pair"),
        ("elle", "lui", "not a class"),
        ("elle", "elle il", "has 2 for 1"),
    ],
)
def test_a_faulty_line_is_named(old, new, cause):
    with pytest.raises(InputError, match=f"gaps.tsv, line 3: .*{cause}"):
        discomt.parse_examples(parse_table(LINE + "\n" + LINE.replace(old, new)))


def test_columns_in_another_order_are_refused():
    with pytest.raises(InputError, match="must be in the fourth column"):
        discomt.parse_task(parse_table("\t\tREPLACE_0 dort\tIt sleeps\t0-0\n"))


def test_gold_must_have_the_same_gaps():
    with pytest.raises(InputError, match="line 1: the target differs"):
        discomt.parse_gold_answers(parse_table(LINE), parse_table(LINE.replace("dort", "mange")))


def test_the_development_set_has_its_published_size(real_data):
    table = discomt.read_table((real_data / "translation/prediction/data.csv").read_bytes(), "data.csv")
    assert (len(table.rows), len(discomt.parse_examples(table).answers)) == (1664, 747)


def test_scores_match_scikit_learn():
    gold = ["il", "il", "elle", "ce", "ce", "ce", "OTHER"]
    predicted = ["il", "ce", "il", "ce", "ce", "ça", "OTHER"]
    scores = score_predictions(gold, predicted)
    assert scores.macro_f == pytest.approx(f1_score(gold, predicted, average="macro"))
    assert (scores.accuracy, scores.confusion["elle"]["il"], scores.confusion["il"]["elle"]) == (4 / 7, 1, 0)
    assert (scores.classes["il"].precision, scores.classes["ce"].recall) == (1 / 2, 2 / 3)


def test_the_papers_features_of_a_gap():
    source = "The queen gave the letter to the king , but it disappeared ."
    target = "La reine a donné la lettre au roi , mais REPLACE_10 a disparu ."
    (row,) = luong.build_feature_rows(
        discomt.parse_task(parse_table(f"\t\t{source}\t{target}\t1-1 4-5 7-7 10-10\n"))
    )
    assert len(row) == 98
    assert row[0:15:5] == ["roi", "lettre", "reine"]
    # Two of the three are feminine, and all are singular.
    assert row[15:19] == ["Fem", "not-absolute", "Sing", "Sing"]
    assert row[42:50:2] == ["it", "king", "letter", "queen"]
    assert row[56:77] == row[:21]


@pytest.mark.parametrize("method", ["naive-bayes", "decision-tree", "default"])
def test_each_method_learns_regular_gaps(method):
    examples = discomt.parse_examples(parse_table(build_prediction_file()))
    task = discomt.parse_task(parse_table(build_prediction_file(answers=False)))
    if method == "default":
        predictions = default.predict_pronouns(task, examples, build_fake_reader(il=0.5))
    else:
        predictions = luong.predict_pronouns(task, examples, method)
    assert predictions == ["ils", "ce", "OTHER"] * 12


def test_a_large_training_file_is_sampled_by_class(monkeypatch):
    monkeypatch.setattr(default, "MAX_EXAMPLES_PER_CLASS", 4)
    examples = discomt.parse_examples(parse_table(build_prediction_file()))
    passage_counts = []

    def read(passages, progress):
        passage_counts.append(len(passages))
        return build_fake_reader(il=0.5)(passages, progress)

    assert default.predict_pronouns(examples.task, examples, read) == examples.answers
    assert passage_counts == [12, 36]
