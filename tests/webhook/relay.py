"""A loopback relay: the Service in front of the replicas, or a slow link to the API server."""

import contextlib
import itertools
import selectors
import socket
import socketserver
import ssl
import threading

from tests.support.control_plane import HOST


class Relay(socketserver.ThreadingTCPServer):
    """Passes each connection to the next of `ports` that listens, over TLS if `tls` is given.

    While `flowing` is clear, the answers to watches are held back.
    """

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, ports=(), tls=None):
        super().__init__((HOST, 0), socketserver.BaseRequestHandler)
        self.port = self.server_address[1]
        self.url = f"http://{HOST}:{self.port}"
        self.ports = list(ports)
        self.flowing = threading.Event()
        self.flowing.set()
        self._tls = tls
        self._turns = itertools.count()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.flowing.set()
        self.shutdown()
        self.server_close()

    def finish_request(self, client, _):
        ports, turn = list(self.ports), next(self._turns)
        for offset in range(len(ports)):
            with (
                contextlib.suppress(OSError),
                self._dial(ports[(turn + offset) % len(ports)]) as server,
            ):
                self._pass_between(client, server)
                return

    def _dial(self, port):
        server = socket.create_connection((HOST, port))
        return self._tls.wrap_socket(server, server_hostname=HOST) if self._tls else server

    def _pass_between(self, client, server):
        watching = False
        with contextlib.suppress(OSError), selectors.DefaultSelector() as selector:
            for end, other in ((client, server), (server, client)):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                end.setblocking(False)
                selector.register(end, selectors.EVENT_READ, other)
            while True:
                for ready, _ in selector.select():
                    try:
                        data = ready.fileobj.recv(1 << 16)
                    except ssl.SSLWantReadError:  # a record with no data in it
                        continue
                    if not data:
                        return
                    if ready.fileobj is client:
                        watching = b"watch=true" in data
                    elif watching:
                        self.flowing.wait()
                    ready.data.setblocking(True)
                    ready.data.sendall(data)
                    ready.data.setblocking(False)
