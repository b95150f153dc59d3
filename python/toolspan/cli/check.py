"""The `check` command."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Any

import click

from .. import Finding
from .. import check as check_source
from .flags import toolset_flags
from .output import as_json_flag, harmless, print_json
from .source import of_source, resolve

_COLORS = {"error": "red", "warning": "yellow", "advice": "cyan"}


@click.command()
@click.argument("source", required=False)
@as_json_flag
@toolset_flags
def check(source: str | None, as_json: bool, **flags: Any) -> None:
    """Find a spec's flaws, and advise on its tools.

    The status is 1 if there is an error, and otherwise 0.
    """
    source, options = resolve(source, flags)
    findings = of_source(source, lambda: check_source(source, **options), lambda own: own.check(**options))
    counts = Counter(finding.severity for finding in findings)
    if as_json:
        print_json([finding._asdict() for finding in findings])
    else:
        for finding in findings:
            _print(finding)
        click.echo(f"Errors: {counts['error']}, warnings: {counts['warning']}, advice: {counts['advice']}")
    if counts["error"]:
        click.get_current_context().exit(1)


def _print(finding: Finding) -> None:
    """In the form that editors and CI systems turn into a link."""
    place = f"{_shortened(finding.file or '')}:{finding.line}:{finding.column}"
    severity = click.style(finding.severity, fg=_COLORS[finding.severity], bold=True)
    click.echo(f"{_line(place)}: {severity}: {_line(finding.message)} [{finding.code}]")
    click.echo(f"  {_line(finding.fix)}")


def _shortened(file: str) -> str:
    path, here = Path(file), Path.cwd()
    return str(path.relative_to(here)) if path.is_relative_to(here) else file


def _line(text: str) -> str:
    return harmless(text).replace("\n", " ")
