"""The `operator` command. kopf is imported only once it runs."""

from __future__ import annotations

import re

import click

from .flags import list_flag


def _address(_context: click.Context, _flag: click.Parameter, text: str | None) -> str | None:
    if text is not None and not (
        re.fullmatch(r"[^/]+:\d{1,5}", text) and int(text.rpartition(":")[2]) < 65536
    ):
        raise click.BadParameter("give an address and a port, such as 0.0.0.0:8080")
    return text


@click.command()
@list_flag("--namespace", "Watch only these namespaces, and not the whole cluster.", "-n", "namespaces")
@click.option(
    "--refresh",
    type=click.FloatRange(0.1, 86_400),
    default=300,
    metavar="SECONDS",
    help="How often an endpointPath is fetched again: 300 by default.",
)
@click.option("--health", callback=_address, metavar="HOST:PORT", help="Answer a liveness probe at /healthz.")
@click.option("--ca-file", metavar="FILE", help="The authorities to trust when it fetches specs.")
def operator(namespaces: list[str] | None, refresh: float, health: str | None, ca_file: str | None) -> None:
    """Run the Kubernetes operator, which validates AgentTools and stores their specs.

    It uses the cluster that KUBECONFIG names, or else its pod's, or else ~/.kube/config.
    """
    import asyncio
    import logging

    try:
        from ..kubernetes.operator import run
    except ImportError as error:
        raise click.ClickException(str(error)) from None

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("toolspan.operator").setLevel(logging.INFO)
    asyncio.run(run(namespaces or [], refresh, health, ca_file))
