"""Related tables as a model sees them: whole grids, each with its doubt."""

from dataclasses import dataclass

import numpy as np

from dband_tui.models.arrays import Floats, Indices


@dataclass(frozen=True)
class References:
    """Each array has one entry for each reference.

    A grid's error is taken to be a part that a host's row shares, a part that a guest's column
    shares, and a part of each cell's own.
    """

    names: tuple[str, ...]
    means: Floats
    """Hosts by guests."""
    host_doubt: Floats
    """A covariance, hosts by hosts."""
    guest_doubt: Floats
    cell_doubt: Floats
    """A variance, hosts by guests."""

    @classmethod
    def none(cls, hosts: int, guests: int) -> "References":
        shapes = (hosts, guests), (hosts, hosts), (guests, guests), (hosts, guests)
        return cls((), *(np.zeros((0, *shape)) for shape in shapes))

    @classmethod
    def exact(cls, name: str, grid: Floats) -> "References":
        hosts, guests = grid.shape
        shapes = (hosts, hosts), (guests, guests), (hosts, guests)
        return cls((name,), grid[None], *(np.zeros((1, *shape)) for shape in shapes))

    def __len__(self) -> int:
        return len(self.names)

    def of_metals(self, hosts: Indices, guests: Indices) -> "References":
        return References(
            self.names,
            self.means[:, hosts[:, None], guests],
            self.host_doubt[:, hosts[:, None], hosts],
            self.guest_doubt[:, guests[:, None], guests],
            self.cell_doubt[:, hosts[:, None], guests],
        )

    def only(self, chosen: Indices) -> "References":
        names = tuple(self.names[index] for index in chosen)
        doubts = self.host_doubt[chosen], self.guest_doubt[chosen], self.cell_doubt[chosen]
        return References(names, self.means[chosen], *doubts)

    def rescaled(self, centers: Floats, scales: Floats) -> "References":
        centers, scales = centers[:, None, None], scales[:, None, None]
        doubts = (
            doubt / scales**2 for doubt in (self.host_doubt, self.guest_doubt, self.cell_doubt)
        )
        return References(self.names, (self.means - centers) / scales, *doubts)

    def variances(self) -> Floats:
        """The whole doubt of each cell."""
        by_host = self.host_doubt.diagonal(axis1=1, axis2=2)[:, :, None]
        by_guest = self.guest_doubt.diagonal(axis1=1, axis2=2)[:, None, :]
        return by_host + by_guest + self.cell_doubt


def split_doubt(covariance: Floats, hosts: int, guests: int) -> tuple[Floats, Floats, Floats]:
    """A covariance between all the cells of a grid, as the three parts that `References` keeps."""
    by_metal = covariance.reshape(hosts, guests, hosts, guests)
    variances = covariance.diagonal().reshape(hosts, guests)
    # A row's shared doubt is what remains of it under the best known guests, and vice versa.
    host_doubt = _mean_over_surest(np.einsum("agbg->gab", by_metal), variances.mean(axis=0))
    guest_doubt = _mean_over_surest(np.einsum("hahb->hab", by_metal), variances.mean(axis=1))
    shared = np.add.outer(host_doubt.diagonal(), guest_doubt.diagonal())
    return host_doubt, guest_doubt, np.maximum(variances - shared, 0)


def _mean_over_surest(covariances: Floats, doubt: Floats) -> Floats:
    surest = np.argsort(doubt)[: max(len(doubt) // 3, 1)]
    return covariances[surest].mean(axis=0)
