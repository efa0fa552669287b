"""Plain requests to a running dashboard, and the link that it printed."""

import re
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit


def ask(url, path, method="GET", **headers):
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=120)) as connection:
        connection.request(method, path, headers=headers)
        response = connection.getresponse()
        response.body = response.read()
    return response


def printed_link(server):
    # The link is printed before the first answer.
    ask(server.url, "/_stcore/health")
    return re.search(r"Metricscope is at (\S+)", server.log.read_text())[1]
