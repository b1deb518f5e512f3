"""Downloads, from a server of the test's own."""

import threading
from functools import partial
from hashlib import sha256
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO

import numpy as np
import pytest
from scipy.io import savemat

import inducta
from inducta import InputError, datasets


@pytest.fixture
def published(tmp_path, monkeypatch):
    """The served copy of a small file in the layout of Collins & Frank's."""
    matrix, data = np.ones((6, 17)), BytesIO()
    matrix[:, 2:5] = np.c_[[2] * 6, 1:7, [1, 2] * 3]
    matrix[:, 9], matrix[:, 11] = [2, 3, 1, 1, 1, 1], [0, 0, 1, 1, 1, 1]
    savemat(data, {"expe_data": matrix})
    (tmp_path / "site").mkdir()
    (file := tmp_path / "site" / "Expe1.mat").write_bytes(data.getvalue())
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=file.parent)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/{file.name}"
        monkeypatch.setattr(
            datasets, "SOURCES", {file.name: datasets.Source(url, sha256(data.getvalue()).hexdigest())}
        )
        monkeypatch.delenv("INDUCTA_DATA", raising=False)
        monkeypatch.setenv("INDUCTA_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield file
        server.shutdown()


def test_a_file_is_downloaded_once(published):
    content = published.read_bytes()
    assert not datasets.at_hand(published.name)
    path = datasets.fetch(published.name)
    published.unlink()
    assert datasets.at_hand(published.name)
    assert datasets.fetch(published.name) == path
    assert path.read_bytes() == content


def test_a_damaged_copy_is_downloaded_again(published):
    (copy := datasets.fetch(published.name)).write_bytes(b"half")
    assert datasets.fetch(published.name).read_bytes() == published.read_bytes()
    assert copy.read_bytes() == b"half"


@pytest.mark.parametrize(("content", "cause"), [(b"something else", "SHA256"), (None, "404")])
def test_a_failed_download_says_why_and_keeps_nothing(published, content, cause):
    published.write_bytes(content) if content else published.unlink()
    with pytest.raises(InputError, match=f"(?s){cause}.*INDUCTA_DATA"):
        datasets.fetch(published.name)
    assert not datasets.at_hand(published.name)


def test_a_local_folder_comes_first(published, tmp_path, monkeypatch):
    monkeypatch.setenv("INDUCTA_DATA", str(tmp_path))
    assert datasets.fetch(published.name) == published
    assert not (tmp_path / "cache").exists()


def test_one_call_downloads_and_fits(published):
    table = inducta.fit("q-learning", "collins2012", fixed={"beta": 0}).table
    assert table["log_likelihood"].tolist() == pytest.approx([6 * np.log(1 / 3)])
