"""The memory that running processes hold. Linux only."""

from pathlib import Path


def family_of(pid: int) -> list[int]:
    children = [
        int(child) for path in Path(f"/proc/{pid}/task").glob("*/children") for child in path.read_text().split()
    ]
    return [pid, *(descendant for child in children for descendant in family_of(child))]


def megabytes(pid: int, figure: str) -> int:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(figure)) * 1024 // 10**6


def resident_megabytes(pid: int) -> int:
    """With its descendants'."""
    return sum(megabytes(member, "VmRSS") for member in family_of(pid))
