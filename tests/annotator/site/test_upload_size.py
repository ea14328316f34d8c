import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from corpus import limits

MEGABYTE = 2**20


@pytest.fixture(autouse=True)
def _small_limit(monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_BYTES", MEGABYTE)


def build_upload(size):
    return SimpleUploadedFile("a.txt", b"a" * size)


@pytest.mark.parametrize(
    ("path", "sizes"),
    [
        ("/projects/{}/add-text/", {"file_0": [MEGABYTE + 1]}),
        ("/projects/{}/add-text/", {"file_0": [MEGABYTE], "file_1": [1]}),
        ("/api/projects/{}/raw-texts/", {"files": [MEGABYTE, 1]}),
        ("/api/projects/{}/imports/", {"file": [MEGABYTE + 1]}),
    ],
)
def test_one_byte_too_many_is_refused(project, lead, client_of, path, sizes):
    body = {field: list(map(build_upload, field_sizes)) for field, field_sizes in sizes.items()}
    response = client_of(lead).post(path.format(project.pk), body | {"language_0": "en", "language_1": "de"})
    assert "upload may have at most 1 MB" in response.text
    assert not project.drafts.exists()
    assert not project.jobs.exists()


def test_a_command_names_the_file(db, tmp_path):
    (tmp_path / "a.txt").write_bytes(b"a" * (MEGABYTE + 1))
    with pytest.raises(CommandError, match=r"a\.txt: an upload may have at most 1 MB"):
        call_command("import_text", "--project", "New", f"en={tmp_path / 'a.txt'}")
