"""Two processes on one connection would read each other's responses."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support import finish, start_script


class NamesTheConnection(BaseHTTPRequestHandler):
    """Keeps each connection open, and answers with its port."""

    protocol_version = "HTTP/1.1"

    def do_GET(self):
        content = json.dumps(self.client_address[1]).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.mark.skipif(os.name != "posix", reason="needs fork")
def test_a_child_opens_its_own_connections_and_leaves_the_parents_open(novu):
    with ThreadingHTTPServer(("127.0.0.1", 0), NamesTheConnection) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        script = f"""
            import os, warnings, novu_agents as na
            warnings.filterwarnings("ignore", ".*multi-threaded")
            url = "http://127.0.0.1:{server.server_port}"
            client = na.Client(api_url=url)

            def name_connection(client):
                print(client.raw_request("GET", "/v1/port"), flush=True)

            name_connection(client)
            if child := os.fork():
                assert os.waitpid(child, 0)[1] == 0
            else:
                name_connection(na.Client(api_url=url))
            name_connection(client)
        """
        try:
            before, new, inherited, after = finish(start_script(novu, script)).split()
        finally:
            server.shutdown()
    assert before not in (new, inherited)
    assert after == before
