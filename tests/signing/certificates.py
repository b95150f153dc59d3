"""A private authority, and TLS servers on loopback that ask for its client certificates."""

import socket
import ssl
from contextlib import contextmanager

import loopback
import trustme


class Authority:
    """It writes `ca.pem`, and a client's `both.pem`, `cert.pem` and `key.pem`, into `folder`."""

    def __init__(self, folder):
        self.folder, self._authority = folder, trustme.CA()
        # Through an intermediate authority, so that a client must send its whole chain.
        client = self._authority.create_child_ca().issue_cert("client.test")
        self._authority.cert_pem.write_to_path(folder / "ca.pem")
        client.private_key_and_cert_chain_pem.write_to_path(folder / "both.pem")
        client.private_key_pem.write_to_path(folder / "key.pem")
        (folder / "cert.pem").write_bytes(b"".join(part.bytes() for part in client.cert_chain_pems))
        trustme.CA().issue_cert("stranger.test").private_key_and_cert_chain_pem.write_to_path(
            folder / "stranger.pem"
        )

    @contextmanager
    def api(self, answer, verify_mode=ssl.CERT_REQUIRED):
        """`server.offered` says of each connection whether a certificate came with it."""
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._authority.issue_cert("127.0.0.1").configure_cert(tls)
        self._authority.configure_trust(tls)
        tls.verify_mode = verify_mode
        with loopback.api(answer) as server:
            server.url, server.offered = server.url.replace("http:", "https:"), []
            serve = server.finish_request

            def serve_over_tls(connection, address):
                with tls.wrap_socket(
                    connection.dup(), server_side=True, do_handshake_on_connect=False
                ) as secured:
                    try:
                        secured.do_handshake()
                    except ssl.SSLError:
                        # Closing on unread bytes would reset the connection, and the alert might be lost.
                        connection.shutdown(socket.SHUT_WR)
                        while connection.recv(4096):
                            pass
                        return
                    server.offered.append(bool(secured.getpeercert()))
                    serve(secured, address)

            server.finish_request = serve_over_tls
            yield server
