"""Calls dbt in this process, on a copy of a project and with a profile of the harness's own."""

import gc
import json
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from unittest.mock import patch

from dbt.adapters.base import impl
from dbt.adapters.factory import FACTORY
from dbt.cli.main import dbtRunner
from dbt_common.events.functions import env_scrubber

from poc.runners.dbt_project import copy_project
from poc.runners.runner import RefreshError

BEHAVIOR_FLAGS = tuple(impl.DEFAULT_BASE_BEHAVIOR_FLAGS)
QUIET = [
    "--no-send-anonymous-usage-stats",
    "--no-version-check",
    "--no-write-json",
    "--no-use-colors",
    "--no-partial-parse",
    "--log-level-file=none",
    "--log-level=none",  # at any other level, dbt formats every event before it filters
]


def spark_target(schema: str) -> dict[str, object]:
    """dbt-spark takes the process's active session."""
    return {"type": "spark", "method": "session", "host": "localhost", "schema": schema}


class DbtInvoker:
    """Parses once, since that takes seconds and holds nothing of a run."""

    def __init__(
        self, project: Path, scratch: Path, target: dict[str, object], vars: Mapping[str, object]
    ) -> None:
        self.manifest: Any = None
        self.logged: list[str] = []  # by the project, in the last call
        folder = Path(tempfile.mkdtemp(prefix="dbt-", dir=scratch))
        needs_packages = copy_project(project, folder / "project", target["type"] == "spark")
        profile = {"poc": {"target": "poc", "outputs": {"poc": target}}}
        (folder / "profiles.yml").write_text(json.dumps(profile))
        self._options = [
            *QUIET,
            f"--project-dir={folder / 'project'}",
            f"--profiles-dir={folder}",
            f"--log-path={folder / 'logs'}",
            "--profile=poc",
            "--target=poc",
            f"--vars={json.dumps(dict(vars), default=str)}",
        ]
        if needs_packages:
            self.invoke("deps")
        self._options.append(f"--target-path={folder / 'target'}")
        self.manifest = self.invoke("parse")
        gc.collect()
        gc.freeze()  # a full collection of dbt's own objects would cost as much as a refresh

    def invoke(self, *command: str) -> Any:
        """Raises on an error. A data test that finds rows is a result, not an error."""
        self.logged.clear()
        for node in self.manifest.nodes.values() if self.manifest else ():
            if getattr(node, "extra_ctes_injected", False):  # or ephemeral models go stale
                node.compiled, node.extra_ctes_injected, node.extra_ctes = False, False, []
        # dbt closes the adapters that it finds, and one may belong to a paused refresh.
        # It also adds to that list of flags in every call, which would make each one slower.
        with (
            patch.object(FACTORY, "adapters", {}),
            patch.object(impl, "DEFAULT_BASE_BEHAVIOR_FLAGS", list(BEHAVIOR_FLAGS)),
        ):
            outcome = dbtRunner(self.manifest, [self._listen]).invoke([*command, *self._options])
        result: Any = outcome.result
        errors = [] if outcome.success else [n.message for n in result or [] if n.status == "error"]
        if outcome.exception or errors:
            raise RefreshError(" ".join(str(outcome.exception or errors[0]).split()))
        return result

    def _listen(self, event: Any) -> None:
        if event.info.name in {"JinjaLogInfo", "JinjaLogDebug"}:
            self.logged.append(event.data.msg)
        if event.info.level in {"warn", "error"}:
            print(env_scrubber(event.info.msg))
