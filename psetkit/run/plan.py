"""All that the template is told. Students inherit its memory, so none of this is secret."""

from dataclasses import dataclass

MB = 2**20


@dataclass(frozen=True)
class Allowance:
    """`settings.Limits`, as plain data."""

    cell_seconds: float
    call_seconds: float
    notebook_seconds: float
    memory_mb: int
    processes: int
    file_mb: int
    disk_mb: int
    output_kb: int
    notebook_output_mb: int


@dataclass(frozen=True)
class Plan:
    modules: list[str]
    packages: list[str]
    preload: str
    givens: dict[str, object]
    allowance: Allowance
    confined: bool
    private_paths: list[str]
    scratch_root: str
    judge_fds: list[int]
