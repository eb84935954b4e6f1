"""How many of this node's cores are ours."""

import os
import socket
from contextlib import suppress
from pathlib import Path

from joblib import cpu_count


def allocated_cores() -> int:
    """The job's share of this node. joblib already heeds CPU affinity and a container's quota."""
    shares = (
        _count("SLURM_CPUS_ON_NODE"),
        _count("SLURM_CPUS_PER_TASK"),
        _count("NCPUS"),  # PBS Pro
        _count("PBS_NUM_PPN"),  # Torque
        _grid_engine_share(),
        _lsf_share(),
    )
    return min(cpu_count(), next(filter(None, shares), cpu_count()))


def _count(variable: str) -> int:
    text = os.environ.get(variable, "")
    return int(text) if text.isdecimal() else 0


def _grid_engine_share() -> int:
    """NSLOTS counts the whole job. Each line of the host file has a host and its slots."""
    slots = []
    with suppress(KeyError, OSError):
        lines = Path(os.environ["PE_HOSTFILE"]).read_text().splitlines()
        slots = [words[:2] for line in lines if len(words := line.split()) > 1]
    return _on_this_node(slots) or _count("NSLOTS") // max(_count("NHOSTS"), 1)


def _lsf_share() -> int:
    """LSB_DJOB_NUMPROC counts the whole job. LSB_MCPU_HOSTS is such as `nodeA 4 nodeB 2`."""
    words = os.environ.get("LSB_MCPU_HOSTS", "").split()
    slots = [words[index : index + 2] for index in range(0, len(words) - 1, 2)]
    return _on_this_node(slots) or _count("LSB_DJOB_NUMPROC")


def _on_this_node(slots: list[list[str]]) -> int:
    """If no host has this node's name, the first is taken: a job's script runs there."""
    here = socket.gethostname().partition(".")[0]
    ours = [count for host, count in slots if host.partition(".")[0] == here]
    return sum(int(count) for count in ours or [c for _, c in slots[:1]] if count.isdecimal())
