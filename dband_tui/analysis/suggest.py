"""Which cells to compute next, and what error to expect once they are known."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from dband_tui.analysis.forecast import Forecast
from dband_tui.analysis.results import AimedSuggestion, Plan, Suggestion
from dband_tui.analysis.screen import screen
from dband_tui.analysis.search import Search
from dband_tui.analysis.training import Trainer, lean, untrained
from dband_tui.models.arrays import Floats
from dband_tui.tables.metals import Cell
from dband_tui.work.progress import checkpoint


@dataclass
class _Doubt:
    """The covariance of the cells still open, as more of them become known."""

    cells: list[Cell]
    covariance: Floats

    def __post_init__(self) -> None:
        self.open = np.ones(len(self.cells), dtype=bool)
        self._floor = 1e-12 * self.covariance.diagonal().max(initial=0) + 1e-300

    def learn(self, index: int) -> None:
        checkpoint()
        row = self.covariance[index] / np.sqrt(max(self.covariance[index, index], self._floor))
        self.covariance -= np.outer(row, row)
        self.open[index] = False

    def gains(self) -> Floats:
        """For each open cell, how much of the total variance it would remove."""
        scaled = self.covariance / np.sqrt(np.maximum(self.covariance.diagonal(), self._floor))
        return np.where(self.open, np.einsum("ij,ij->j", scaled, scaled), -1)


def suggest(search: Search, count: int, train: Trainer) -> Plan:
    """Pending cells count as known, and so does each cell for those after it."""
    table = search.problem.known
    pending = table.distinct(search.pending)
    wanted = [c for c in search.cells if c not in table.values and c not in search.pending]
    if search.problem.cell_count < search.problem.for_pair_gp.model.fewest_cells:
        return _first_batch(search, wanted, [*pending, *table.distinct(table.values)], count)
    forecast = Forecast(search.problem, train)
    if not wanted:
        return Plan([], 0.0, 0)
    doubt = _given(wanted, pending, forecast.covariance(forecast.numbers(wanted + pending)))
    numbers = forecast.numbers(wanted)

    def error_left() -> float:
        return forecast.expected_error(numbers[doubt.open], doubt.covariance.diagonal()[doubt.open])

    plan = Plan([], error_left(), len(wanted))
    picks = _likeliest(search, doubt, train) if search.has_goal else _most_telling(doubt)
    row = AimedSuggestion if search.has_goal else Suggestion
    for index, merit in islice(picks, count):
        estimate = float(forecast.mean[numbers[index]]), *forecast.interval(numbers[index])
        plan.rows.append(row(*wanted[index], *estimate, merit, error_left()))
    return plan


def _first_batch(search: Search, wanted: list[Cell], taken: list[Cell], count: int) -> Plan:
    """With no values there is no scale and no prediction, but the kernel knows what is typical."""
    plan = Plan([], None, len(wanted))
    if wanted:
        estimator, X = untrained(search.problem.for_pair_gp)
        number = {cell: index for index, cell in enumerate(search.problem.known.cells)}
        with lean():
            covariance = estimator.covariance_before_values(X[[number[c] for c in wanted + taken]])
        for index, gain in islice(_most_telling(_given(wanted, taken, covariance)), count):
            plan.rows.append(Suggestion(*wanted[index], None, None, None, gain, None))
    return plan


def _given(wanted: list[Cell], taken: list[Cell], covariance: Floats) -> _Doubt:
    """The doubt about the wanted cells once the taken ones, which follow them, are known."""
    ours, theirs = slice(len(wanted)), slice(len(wanted), None)
    left = covariance[ours, ours]
    if taken:
        with lean():
            across = covariance[ours, theirs]
            left = left - across @ np.linalg.solve(covariance[theirs, theirs], across.T)
    return _Doubt(wanted, left)


def _most_telling(doubt: _Doubt) -> Iterator[tuple[int, float]]:
    """Each cell with the share of today's total variance that it removes."""
    total = doubt.covariance.trace() or 1
    while doubt.open.any():
        gains = doubt.gains() / total
        best = int(gains.round(10).argmax())  # rounding noise must not choose between equals
        doubt.learn(best)
        yield best, float(gains[best])


def _likeliest(search: Search, doubt: _Doubt, train: Trainer) -> Iterator[tuple[int, float]]:
    """Each cell that has a chance of meeting the goal, with that chance."""
    index_of = {cell: index for index, cell in enumerate(doubt.cells)}
    for candidate in screen(search, train):
        if candidate.cell in index_of and candidate.probability > 0:
            doubt.learn(index_of[candidate.cell])
            yield index_of[candidate.cell], candidate.probability
