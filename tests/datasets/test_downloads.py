import hashlib
import io
import random
import socket
import tarfile
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from helpers.datasets import load_dataset, named, transfer
from helpers.datasets.downloads import DownloadError, fetch, fetch_members

BODY = random.Random(0).randbytes(300_000)


def sha256(data):
    return hashlib.sha256(data).hexdigest()


class Mirror(BaseHTTPRequestHandler):
    """Serves `server.body` in the manner that the first part of the path names."""

    def do_GET(self):
        start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
        self.server.requests.append(start)
        manner, body = self.path.split("/")[1], self.server.body
        status = 416 if start >= len(body) else 206
        if manner == "rangeless":
            status, start = 200, 0
        if manner == "gone" or (manner == "busy" and len(self.server.requests) < 3):
            status = 404 if manner == "gone" else 503
        body = (body[::-1] if manner == "wrong" else body)[start:]
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(body[: {"cut": 0, "flaky": 32_768}.get(manner)])

    def log_message(self, *args):
        pass


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(transfer, "FIRST_PAUSE_SECONDS", 0)


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.suffix != ".lock"}


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.body, server.requests = BODY, []
        server.mirrors = lambda *names: [
            f"http://127.0.0.1:{server.server_port}/{n}/" for n in names
        ]
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_bad_mirrors_are_passed_over_and_the_file_is_fetched_once(server, tmp_path, capsys):
    mirrors = server.mirrors("gone", "cut", "wrong", "good")
    for _ in range(2):
        assert fetch(tmp_path / "a+.txt", sha256(BODY), mirrors).read_bytes() == BODY
    assert len(server.requests) == 3 + transfer.ATTEMPTS and "100%" in capsys.readouterr().err
    assert files(tmp_path) == {"a+.txt": BODY}


def test_a_download_that_keeps_breaking_resumes_each_time(server, tmp_path):
    assert fetch(tmp_path / "a", sha256(BODY), server.mirrors("flaky")).read_bytes() == BODY
    assert server.requests == list(range(0, len(BODY), 32_768))


@pytest.mark.parametrize(
    "manner, part, starts",
    [
        ("good", BODY[:1000], [1000]),
        ("good", BODY, [len(BODY)]),
        ("good", b"garbage", [7, 0]),
        ("rangeless", BODY[:1000], [1000]),
        ("busy", BODY[:1000], [1000] * 3),
    ],
    ids=["half", "whole", "damaged", "rangeless", "busy"],
)
def test_a_later_call_resumes_an_interrupted_one(server, tmp_path, manner, part, starts):
    (tmp_path / "a.part").write_bytes(part)
    fetch(tmp_path / "a", sha256(BODY), server.mirrors(manner))
    assert files(tmp_path) == {"a": BODY} and server.requests == starts


def test_a_truncated_file_heals(server, tmp_path):
    (tmp_path / "a").write_bytes(BODY[:10])
    assert fetch(tmp_path / "a", sha256(BODY), server.mirrors("good")).read_bytes() == BODY


def test_failures_are_named_and_leave_the_old_file(server, tmp_path):
    (tmp_path / "a").write_bytes(b"mine")
    with pytest.raises(DownloadError, match=r"damaged.*status 404.*cut short.*wrong checksum"):
        fetch(tmp_path / "a", sha256(BODY), server.mirrors("gone", "cut", "wrong"))
    assert files(tmp_path) == {"a": b"mine"}


def test_an_unwritable_folder_is_named(server, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(DownloadError, match=r"Cannot save.*EVOBOOK_DATA"):
        fetch(tmp_path / "file" / "a", sha256(BODY), server.mirrors("good"))


@pytest.mark.parametrize(
    "name, file", [("nsl_kdd", "KDDTrain+.txt"), ("cifar10", "cifar-10-binary.tar.gz")]
)
def test_with_no_network_the_message_says_which_file_goes_where(name, file, tmp_path, monkeypatch):
    monkeypatch.setenv("EVOBOOK_DATA", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        mirror = f"http://127.0.0.1:{deaf.getsockname()[1]}/"
        monkeypatch.setattr(named, f"{name.upper()}_MIRRORS", [mirror])
        with pytest.raises(DownloadError, match="no connection") as error:
            load_dataset(name)
    assert f"save it as {tmp_path / name / file}" in str(error.value)


def test_an_archive_is_unpacked_and_needed_only_to_heal(server, tmp_path):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name in ("batches/1.bin", "batches/unlisted.bin"):
            member = tarfile.TarInfo(name)
            member.size = len(BODY)
            tar.addfile(member, io.BytesIO(BODY))
    server.body = packed.getvalue()
    archive = tmp_path / "set.tar.gz"
    arguments = (
        archive,
        sha256(server.body),
        server.mirrors("good"),
        {"batches/1.bin": sha256(BODY)},
    )

    (path,) = fetch_members(*arguments)
    assert list(path.parent.iterdir()) == [path]
    path.write_bytes(b"damaged")
    assert fetch_members(*arguments)[0].read_bytes() == BODY
    archive.unlink()
    assert fetch_members(*arguments) == [path] and len(server.requests) == 1
