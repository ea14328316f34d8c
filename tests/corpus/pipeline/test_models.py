import hashlib
import json
import tarfile
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from corpus.errors import InputError
from corpus.pipeline import spacy_models

PACKAGE = "spacy-model-en_core_web_sm"
ARCHIVE = f"{PACKAGE}-3.8.0-0.conda"


@pytest.fixture
def channel(tmp_path, monkeypatch):
    """The directory that a conda channel on the loopback interface serves."""
    directory = tmp_path / "served" / "channel" / "noarch"
    directory.mkdir(parents=True)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(spacy_models, "CHANNEL", f"http://127.0.0.1:{server.server_port}/channel")
        monkeypatch.setenv("PARCOR_CACHE", str(tmp_path / "cache"))
        monkeypatch.delenv("PARCOR_SPACY_MODEL_EN", raising=False)
        yield directory
        server.shutdown()


def build_zstd_tar(path):
    """A tar of one empty file, as a Zstandard frame of one block that is not compressed (RFC 8878)."""
    tar = tarfile.TarInfo(path).tobuf() + bytes(1024)
    return bytes.fromhex("28b52ffd0058") + (len(tar) << 3 | 1).to_bytes(3, "little") + tar


def publish_package(channel, member_path="site-packages/en_core_web_sm/en_core_web_sm-3.8.0/config.cfg"):
    with zipfile.ZipFile(channel / ARCHIVE, "w") as archive:
        archive.writestr("info-model.tar.zst", build_zstd_tar("info/index.json"))
        archive.writestr("pkg-model.tar.zst", build_zstd_tar(member_path))
    digest = hashlib.sha256((channel / ARCHIVE).read_bytes()).hexdigest()
    record = {"name": PACKAGE, "version": "3.8.0", "build": "0", "build_number": 0, "sha256": digest}
    index = {
        "info": {"subdir": "noarch"},
        "packages.conda": {ARCHIVE: record | {"subdir": "noarch", "depends": []}},
    }
    (channel / "repodata.json").write_text(json.dumps(index))


def test_a_download_is_atomic_and_idempotent(channel, tmp_path):
    publish_package(channel)
    directory = tmp_path / "cache" / "model"
    for _ in range(2):
        spacy_models.get_spacy_loader("en").download(directory)
    assert sorted(directory.parent.rglob("[!.]*")) == [directory, directory / "config.cfg"]
    assert {path.name for path in directory.parent.iterdir()} <= {"model", ".lock"}


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda channel: (channel / ARCHIVE).write_bytes(b"other"), "SHA-256"),
        (lambda channel: (channel / ARCHIVE).unlink(), "404"),
        (lambda channel: (channel / "repodata.json").write_text('{"packages": {}}'), "has no package"),
        (lambda channel: publish_package(channel, "readme"), "holds no spaCy model"),
    ],
)
def test_a_failed_download_says_why_and_leaves_nothing(channel, tmp_path, damage, reason):
    publish_package(channel)
    damage(channel)
    with pytest.raises(
        InputError, match=f"en_core_web_sm could not be downloaded.*{reason}.*PARCOR_SPACY_MODEL_EN"
    ):
        spacy_models.load_spacy_model("en")
    assert {path.name for path in (tmp_path / "cache" / "spacy").iterdir()} <= {".lock"}


def test_a_named_model_is_used_and_checked(tmp_path, monkeypatch):
    import spacy

    monkeypatch.setenv("PARCOR_SPACY_MODEL_EN", "no_such_model")
    with pytest.raises(InputError, match=r"no_such_model could not be loaded.*PARCOR_SPACY_MODEL_EN"):
        spacy_models.load_spacy_model("en")
    spacy.blank("en").to_disk(tmp_path)
    monkeypatch.setenv("PARCOR_SPACY_MODEL_EN", str(tmp_path))
    with pytest.raises(InputError, match="has no parser"):
        spacy_models.load_spacy_model("en")
