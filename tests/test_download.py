import hashlib
import io
import shutil
import ssl
import subprocess
import tarfile
import threading
import zipfile
from http.server import ThreadingHTTPServer
from importlib.metadata import version

import pytest
from conftest import Files
from support import SHOP, Workflow, shop_config

from recaudit.data.download import fetch
from recaudit.errors import InputError

BODY = b"user,item\n" * 5000


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr("pooch.core.time.sleep", lambda seconds: None)


def md5(content):
    return hashlib.md5(content).hexdigest()


def test_a_file_is_downloaded_once_with_a_progress_bar(server, tmp_path, capfd):
    server.files["/a.csv"] = BODY
    for _ in range(2):
        fetch(tmp_path / "new/a.csv", md5(BODY), f"{server.url}/a.csv")
    assert (tmp_path / "new/a.csv").read_bytes() == BODY
    assert server.requests == ["/a.csv"]
    assert "100%" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("/cut/a.csv", "a.csv could not be downloaded from http.* the connection failed"),
        ("/wrong.csv", "it sent another file"),
        ("/gone.csv", "answered 404.*save it as .*a.csv.*mirrors"),
    ],
)
def test_a_failed_download_leaves_nothing_and_the_next_one_works(server, tmp_path, path, message):
    server.files.update({"/a.csv": BODY, "/wrong.csv": b"other"})
    with pytest.raises(InputError, match=message):
        fetch(tmp_path / "a.csv", md5(BODY), server.url + path)
    assert not list(tmp_path.iterdir()) and server.requests == [path] * 3
    fetch(tmp_path / "a.csv", md5(BODY), f"{server.url}/a.csv")
    assert (tmp_path / "a.csv").read_bytes() == BODY


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_a_certificate_that_cannot_be_verified_is_never_accepted(tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=127.0.0.1"]
    subprocess.run([*request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(certificate, key)
    with ThreadingHTTPServer(("127.0.0.1", 0), Files) as host:
        host.files, host.requests, host.socket = {"/a.csv": BODY}, [], tls.wrap_socket(host.socket, server_side=True)
        threading.Thread(target=host.serve_forever, daemon=True).start()
        with pytest.raises(InputError, match=r"certificate could not be verified.*save it as .*a\.csv"):
            fetch(tmp_path / "a.csv", md5(BODY), f"https://127.0.0.1:{host.server_port}/a.csv")
        host.shutdown()
    assert not host.requests and not (tmp_path / "a.csv").exists()


def test_a_download_names_the_product(server, tmp_path, monkeypatch):
    server.files["/a.csv"], agents = BODY, []
    monkeypatch.setattr(
        server.RequestHandlerClass, "log_message", lambda request, *_: agents.append(request.headers["User-Agent"])
    )
    fetch(tmp_path / "a.csv", md5(BODY), f"{server.url}/a.csv")
    assert agents == [f"recaudit/{version('recaudit')}"]


def test_a_file_of_the_user_is_never_replaced(server, tmp_path):
    server.files["/a.csv"] = BODY
    (tmp_path / "a.csv").write_bytes(b"mine")
    with pytest.raises(InputError, match="left as it is"):
        fetch(tmp_path / "a.csv", md5(BODY), f"{server.url}/a.csv")
    assert ((tmp_path / "a.csv").read_bytes(), server.requests) == (b"mine", [])


@pytest.mark.parametrize("kind", ["zip", "tar.gz"])
def test_a_member_comes_out_of_its_archive(server, tmp_path, kind):
    packed = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(packed, "w") as archive:
            archive.writestr("set/a.csv", BODY)
    else:
        with tarfile.open(fileobj=packed, mode="w:gz") as archive:
            member = tarfile.TarInfo("set/a.csv")
            member.size = len(BODY)
            archive.addfile(member, io.BytesIO(BODY))
    server.files["/set"] = packed.getvalue()
    archive = {"path": tmp_path / f"set.{kind}", "md5": md5(packed.getvalue()), "member": "set/a.csv"}
    fetch(tmp_path / "set/a.csv", md5(BODY), f"{server.url}/set", archive)
    assert [path.read_bytes() for path in (tmp_path / "set").iterdir()] == [BODY]


def test_a_failed_download_holds_back_only_its_own_dataset_and_a_mirror_mends_it(server, shop):
    server.files["/r.csv"] = body = (shop / "ratings.csv").read_bytes().rpartition(b"\nu89")[0] + b"\n"
    config = shop_config(datasets=["far", "shop"])
    file = {"path": "far/r.csv", "url": f"{server.url}/cut/r.csv", "md5": md5(body)}
    config["datasets"]["far"] = SHOP | {"interactions": file}
    workflow = Workflow(shop, config)
    said = workflow.call(ok=False)
    assert "Report: results/audit-on-shop/report.html" in said and not workflow.results().exists()
    assert "save it as resources/data/far/r.csv" in "".join(said.splitlines()[-7:])
    config["mirrors"] = {server.url: f"{server.url}/gone", f"{server.url}/cut/": f"{server.url}/"}
    assert [job for job in workflow.jobs() if job.startswith("train")] == ["train/ease-full", "train/pop-full"]
    assert workflow.metrics().set_index("dataset")["ndcg"]["shop"] == workflow.metrics("audit-on-shop")["ndcg"].item()
    # Results rest on the content, not on the file's being there, or on where it came from.
    (shop / "resources/data/far/r.csv").unlink()
    del config["mirrors"]
    assert workflow.jobs("-n") == []
    config["datasets"]["again"] = config["datasets"]["far"] | {"where": {"rating": {"above": 1}}}
    config["studies"]["audit"]["datasets"].append("again")
    assert [job for job in workflow.jobs("-n") if job.startswith(("download", "read"))] == ["download/r.csv", "read/r"]
