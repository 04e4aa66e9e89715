import hashlib
import io
import socket
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from helpers.datasets import load_dataset, named
from helpers.datasets.downloads import DownloadError, fetch, fetch_members

BODY = b"0123456789" * 1000


def sha256(data):
    return hashlib.sha256(data).hexdigest()


class Mirror(BaseHTTPRequestHandler):
    """Serves `server.body` as the first part of the path says: good, cut, wrong or gone."""

    def do_GET(self):
        self.server.requests.append(self.path)
        manner, body = self.path.split("/")[1], self.server.body
        self.send_response(404 if manner == "gone" else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write({"cut": body[:100], "wrong": body[::-1]}.get(manner, body))

    def log_message(self, *args):
        pass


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
    assert len(server.requests) == 4 and "100%" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["a+.txt"]


def test_a_truncated_file_heals(server, tmp_path):
    (tmp_path / "a").write_bytes(BODY[:10])
    assert fetch(tmp_path / "a", sha256(BODY), server.mirrors("good")).read_bytes() == BODY


def test_failures_are_named_and_leave_the_old_file(server, tmp_path):
    (tmp_path / "a").write_bytes(b"mine")
    with pytest.raises(DownloadError, match=r"damaged.*status 404.*cut short.*wrong checksum"):
        fetch(tmp_path / "a", sha256(BODY), server.mirrors("gone", "cut", "wrong"))
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"mine"]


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
