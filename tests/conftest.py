import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import yaml
from support import write_shop

from recaudit import cli

for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[name] = "1"


class Files(BaseHTTPRequestHandler):
    """Serves `server.files`. Under /cut/ it hangs up halfway."""

    def do_GET(self):
        self.server.requests.append(self.path)
        body = self.server.files.get(self.path.removeprefix("/cut"))
        if body is None:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if self.path.startswith("/cut/") else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="session", autouse=True)
def loopback():
    """It is also everything's proxy, and as that it refuses: no test can reach a real URL."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Files) as server, pytest.MonkeyPatch.context() as patch:
        server.files, server.requests, server.url = {}, [], f"http://127.0.0.1:{server.server_port}"
        for name, value in {"http_proxy": server.url, "https_proxy": server.url, "no_proxy": "127.0.0.1"}.items():
            patch.setenv(name, value)
            patch.setenv(name.upper(), value)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def server(loopback):
    loopback.files.clear()
    loopback.requests.clear()
    return loopback


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("RECAUDIT_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs real data: set RECAUDIT_TEST_DATA (see docs/code.md)")
    return Path(folder).resolve()


@pytest.fixture
def shop(tmp_path, monkeypatch):
    write_shop(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run `recaudit` in an empty folder with a config for one dataset, and return its exit status and its output."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def run(*words, dataset=None, **study):
        if dataset:
            config = {
                "datasets": {"log": dataset},
                "studies": {"s": {"datasets": ["log"], "models": {"pop": {}}} | study},
            }
            Path("recaudit.yaml").write_text(yaml.safe_dump(config))
        monkeypatch.setattr(sys, "argv", ["recaudit", *words])
        with pytest.raises(SystemExit) as stopped:
            cli.main()
        return stopped.value.code, "".join(capsys.readouterr())

    return run
