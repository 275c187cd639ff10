import hashlib
import os
import zipfile
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

import cardiokit
from cardiokit.io.catalogue.dataset import Remote
from cardiokit.io.catalogue.registry import CATALOGUE

CONTENT = b"70 1 4\n"
PAGE = b"<!DOCTYPE html>\n<html>Please sign in</html>\n"


class Unreliable(SimpleHTTPRequestHandler):
    """Gives the server's `faults`, each a status, a body and a stated length, and then the file."""

    def do_GET(self):
        if not self.server.faults:
            return super().do_GET()
        status, body, length = self.server.faults.pop(0)
        self.send_response(status)
        if length is not None:
            self.send_header("Content-Length", str(length))
        self.end_headers()
        return self.wfile.write(body)


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Serve statlog's files from loopback, and keep downloads in an empty folder."""
    (served := tmp_path / "served").mkdir()
    (served / "heart.dat").write_bytes(CONTENT)
    with zipfile.ZipFile(served / "all.zip", "w") as archive:
        archive.writestr("../nested/heart.dat", CONTENT)
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Unreliable, directory=served))
    Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("CARDIOKIT_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    monkeypatch.setattr("cardiokit.io.catalogue.download._WAITS_S", (0, 0))

    def entry(name, checksum=None, faults=()):
        server.faults = list(faults)
        remote = Remote(f"http://127.0.0.1:{server.server_port}/{name}", name, checksum)
        monkeypatch.setitem(
            CATALOGUE, "statlog", replace(CATALOGUE["statlog"], remotes=lambda _: [remote])
        )
        return tmp_path / "data" / "statlog"

    yield entry
    server.shutdown()


@pytest.mark.parametrize(
    "remote", [("heart.dat", f"sha256:{hashlib.sha256(CONTENT).hexdigest()}"), ("all.zip",)]
)
def test_a_download_lands_in_the_data_folder(publish, remote):
    folder = publish(*remote)
    assert cardiokit.download_dataset("statlog")["status"] == "present"
    assert (folder / "heart.dat").read_bytes() == CONTENT


@pytest.mark.parametrize("remote", [("heart.dat", "sha256:" + "0" * 64), ("absent.dat",)])
def test_a_bad_download_leaves_nothing(publish, remote):
    folder = publish(*remote)
    with pytest.raises(cardiokit.CardiokitError, match="Could not download"):
        cardiokit.download_dataset("statlog")
    assert not list(folder.iterdir())


def test_a_set_behind_a_login_gets_manual_steps(publish):
    with pytest.raises(cardiokit.CardiokitError, match="Sign in at"):
        cardiokit.download_dataset("framingham")
    with pytest.raises(cardiokit.CardiokitError, match="cardiokit datasets statlog"):
        cardiokit.audit("statlog")


PASSING = [(503, PAGE, None), (200, CONTENT[:3], len(CONTENT)), (200, CONTENT[:3], None)]


@pytest.mark.parametrize("fault", PASSING)
def test_a_passing_fault_is_outlasted(publish, fault):
    folder = publish("heart.dat", faults=[fault] * 2)
    cardiokit.download_dataset("statlog")
    assert (folder / "heart.dat").read_bytes() == CONTENT


@pytest.mark.parametrize("fault", [*PASSING, (200, PAGE, len(PAGE)), (200, b"", 0)])
def test_an_error_page_or_half_a_file_is_not_kept(publish, fault):
    folder = publish("heart.dat", faults=[fault] * 3)
    with pytest.raises(cardiokit.CardiokitError, match="Could not download"):
        cardiokit.download_dataset("statlog")
    assert not list(folder.iterdir())


@pytest.mark.parametrize(
    ("kept", "expected"), [(PAGE, CONTENT), (CONTENT[:3], CONTENT), (b"1 2\n", b"1 2\n")]
)
def test_only_a_bad_file_from_before_is_replaced(publish, kept, expected):
    (folder := publish("heart.dat")).mkdir(parents=True)
    (folder / "heart.dat").write_bytes(kept)
    cardiokit.download_dataset("statlog")
    assert (folder / "heart.dat").read_bytes() == expected


@pytest.mark.skipif(os.name == "nt", reason="file modes are POSIX")
@pytest.mark.parametrize("name", ["heart.dat", "all.zip"])
def test_a_download_has_the_mode_of_any_new_file(publish, tmp_path, name):
    folder = publish(name)
    cardiokit.download_dataset("statlog")
    (tmp_path / "new").touch()
    assert {path.stat().st_mode for path in folder.iterdir()} == {(tmp_path / "new").stat().st_mode}
