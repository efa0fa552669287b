"""nginx on loopback, with the configuration and the certificate that docs/serving.md gives."""

import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from tests.support.process import running
from tests.support.server import free_port

# Chromium takes any name under .localhost to loopback; to the server it is a stranger's name.
HOST = "tools.localhost"
NGINX = shutil.which("nginx", path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))
_MANUAL = Path(__file__).parents[2] / "docs" / "serving.md"
_TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


@contextmanager
def nginx(folder, upstream):
    """Gives the origin at which it serves the dashboard at `upstream`."""
    port, manual = free_port(), _MANUAL.read_text()
    ours = {
        "listen 443": f"listen 127.0.0.1:{port}",
        "127.0.0.1:8501": urlsplit(upstream).netloc,
        "tools.example.com": HOST,
        "/etc/nginx": str(folder),
    }
    for theirs, own in ours.items():
        assert theirs in manual
        manual = manual.replace(theirs, own)
    certify = re.search(r"```sh\n(openssl req.*?)```", manual, re.DOTALL)[1]
    subprocess.run(certify, shell=True, check=True, capture_output=True)
    site = re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1]
    paths = "".join(f"{name}_temp_path {name};" for name in _TEMPORARY)
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}\n"
        f"http {{ access_log off; {paths}\n{site}}}"
    )
    with running([NGINX, "-e", "stderr", "-p", folder, "-c", "nginx.conf"], port):
        yield f"https://{HOST}:{port}"
