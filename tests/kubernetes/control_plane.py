"""etcd and an API server on loopback. Every client is given a kubeconfig that names only this server."""

import json
import os
import runpy
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import trustme

ROOT = Path(__file__).parents[2]
PATIENCE = 60
TOOLSPAN = runpy.run_path(str(ROOT / "tests/python/program.py"))["TOOLSPAN"]
OPERATOR = "system:serviceaccount:toolspan-system:toolspan-operator"
AUDIT_POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["RequestReceived"],
    "rules": [{"level": "Metadata", "users": [OPERATOR]}],
}


def eventually(test, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (found := test()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.1)
    return found


def free_ports(count):
    with ExitStack() as stack:
        return [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)
        ]


class ControlPlane:
    def __init__(self, folder, stack):
        self.folder = folder
        client, peer, self.port = free_ports(3)
        authority = trustme.CA()
        certificate = authority.issue_cert("127.0.0.1")
        authority.cert_pem.write_to_path(folder / "ca.pem")
        certificate.cert_chain_pems[0].write_to_path(folder / "cert.pem")
        certificate.private_key_pem.write_to_path(folder / "key.pem")
        self.token = token = os.urandom(16).hex()
        (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
        (folder / "audit.json").write_text(json.dumps(AUDIT_POLICY))
        self.admin = self._kubeconfig("admin", token, "default")
        etcd, peers = f"http://127.0.0.1:{client}", f"http://127.0.0.1:{peer}"
        store = f"""etcd --data-dir=etcd --unsafe-no-fsync --listen-client-urls={etcd}
            --advertise-client-urls={etcd} --listen-peer-urls={peers}
            --initial-advertise-peer-urls={peers} --initial-cluster=default={peers}"""
        self._server_command = f"""kube-apiserver --etcd-servers={etcd} --secure-port={self.port}
            --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --endpoint-reconciler-type=none
            --tls-cert-file=cert.pem --tls-private-key-file=key.pem --token-auth-file=tokens.csv
            --authorization-mode=RBAC --service-account-issuer=https://127.0.0.1:{self.port}
            --service-account-key-file=key.pem --service-account-signing-key-file=key.pem
            --service-cluster-ip-range=10.0.0.0/24 --audit-policy-file=audit.json
            --audit-log-path=audit.log"""
        self._stack = stack
        stack.enter_context(self.running("etcd", store.split()))
        self.start_server()

    def start_server(self):
        self.server = self._stack.enter_context(self.running("server", self._server_command.split()))
        eventually(lambda: self.run("get", "--raw=/readyz").returncode == 0)

    def _kubeconfig(self, name, token, namespace):
        cluster = {
            "server": f"https://127.0.0.1:{self.port}",
            "certificate-authority": str(self.folder / "ca.pem"),
        }
        config = {
            "current-context": "test",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [
                {"name": "test", "context": {"cluster": "test", "user": "test", "namespace": namespace}}
            ],
        }
        path = self.folder / f"{name}.kubeconfig"
        path.write_text(json.dumps(config))
        return path

    def account(self, namespace, name):
        """The kubeconfig of a service account."""
        return self._kubeconfig(
            f"{namespace}.{name}", self.kubectl("create", "token", name, "-n", namespace), namespace
        )

    @contextmanager
    def running(self, name, command, kubeconfig=None, **variables):
        environment = os.environ | {"KUBECONFIG": str(kubeconfig or self.admin), **variables}
        with (
            (self.folder / f"{name}.log").open("a") as log,
            subprocess.Popen(command, cwd=self.folder, env=environment, stdout=log, stderr=log) as process,
        ):
            try:
                yield process
            finally:
                process.kill()

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def run(self, *words, text=None):
        command = ["kubectl", f"--kubeconfig={self.admin}", f"--cache-dir={self.folder / 'cache'}", *words]
        return subprocess.run(command, input=text, capture_output=True, text=True, timeout=2 * PATIENCE)

    def kubectl(self, *words, text=None):
        ran = self.run(*words, text=text)
        assert ran.returncode == 0, ran.stderr
        return ran.stdout.strip()

    def operator_requests(self):
        """Each as its verb, its path and the status of the answer."""
        lines = (self.folder / "audit.log").read_text().split("\n")[:-1]
        entries = map(json.loads, lines)
        return [(entry["verb"], entry["requestURI"], entry["responseStatus"]["code"]) for entry in entries]
