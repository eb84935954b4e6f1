"""What it takes to make a result again."""

from dband_tui.analysis.problem import Problem
from dband_tui.analysis.results import Fit
from dband_tui.analysis.training import untrained
from dband_tui.errors import printable
from dband_tui.tables.bundled import manifest_entry
from dband_tui.tables.metals import pair_name
from dband_tui.tables.stamp import table_hash, versions
from dband_tui.tables.table import Table
from dband_tui.tables.workspace import Workspace


def provenance_of(workspace: Workspace, fit: Fit | None = None) -> dict[str, str]:
    table, settings, problem = workspace.table, workspace.settings, Problem.of(workspace)
    entry, prior = manifest_entry(table), settings.prior
    facts = versions() | {
        "table": table.name,
        "table_sha256": table_hash(table),
        "quantity": table.quantity.caption,
        "model": problem.model.name,
        "model_settings": _model_settings(problem, fit),
        "descriptors": settings.descriptors or "default",
        "prior": _identity(prior) if isinstance(prior, Table) else prior,
        "seed": str(workspace.seed),
        "mask": ",".join(map(pair_name, workspace.mask)),
    }
    rare = {
        "citation": entry.citation if entry else "",
        "symmetric": "yes" if table.symmetric else "",
        "references": "; ".join(fit.doubts.references) if fit and fit.doubts else "",
        "edits": ",".join(f"{pair_name(cell)}={value}" for cell, value in workspace.edits.items()),
        "pending": ",".join(map(pair_name, workspace.pending)),
        "goal": str(workspace.goal),
        **{f"with {name}": _identity(other) for name, other in workspace.goal.tables},
    }
    return facts | {name: text for name, text in rare.items() if text}


def _identity(table: Table) -> str:
    return f"{table.name} (sha256 {table_hash(table)})"


def _model_settings(problem: Problem, fit: Fit | None) -> str:
    if problem.model.has_posterior:
        return "fitted to the known cells"
    if fit and fit.setting:
        return ", ".join(f"{name}={value}" for name, value in fit.setting.items())
    return printable(" ".join(repr(untrained(problem)[0]).split()))
