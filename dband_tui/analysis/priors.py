"""The references that a problem's prior stands for."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from dband_tui.analysis.problem import Problem
from dband_tui.errors import InputError
from dband_tui.models.features import Features
from dband_tui.models.library import library
from dband_tui.models.references import References
from dband_tui.models.related import fitted_reference
from dband_tui.tables.metals import in_periodic_order
from dband_tui.tables.table import Table

_FEWEST_CELLS = 2


def references_for(problem: Problem) -> References | None:
    table, prior = problem.known, problem.settings.prior
    if isinstance(prior, Table):
        hidden = frozenset((metal, metal) for metal in problem.hidden_clean)
        usable = prior.with_values({c: v for c, v in prior.values.items() if c not in hidden})
        return _on_grid(usable, prior.name, table.hosts, table.guests)
    if prior == "none" or not problem.model.has_posterior:
        return None
    own = {problem.library_source}
    if problem.is_test and table.values:
        own |= library().sources_of(table.hosts, table.guests, np.array(table.rows, dtype=float))
    return library().on_grid(table.hosts, table.guests, without=own)


@lru_cache(maxsize=4)
def _on_grid(
    prior: Table, name: str, hosts: tuple[str, ...], guests: tuple[str, ...]
) -> References:
    """The prior's own values where it has them, and the pair GP's estimates elsewhere."""
    if len(prior.values) < _FEWEST_CELLS:
        raise InputError(f"the prior {name} has too few values to learn from")
    all_hosts, all_guests = prior.hosts + hosts, prior.guests + guests
    if prior.symmetric:
        all_hosts = all_guests = all_hosts + all_guests
    both = prior.on_grid(in_periodic_order(all_hosts), in_periodic_order(all_guests))
    values = np.array(both.rows, dtype=float)
    values /= np.nanmax(np.abs(values)) or 1
    rows = np.array([both.hosts.index(host) for host in hosts])
    columns = np.array([both.guests.index(guest) for guest in guests])
    wanted = values[np.ix_(rows, columns)]
    if not np.isnan(wanted).any():
        return References.exact(name, wanted)
    features = Features(both.hosts, both.guests, symmetric=prior.symmetric)
    fitted = fitted_reference(name, features, values, (rows, columns))
    return replace(fitted, means=np.where(np.isnan(wanted), fitted.means, wanted))
