"""What one notebook may use: `c.Limits` in the configuration."""

from typing import Annotated

import msgspec

Seconds = Annotated[float, msgspec.Meta(ge=0.1)]
Count = Annotated[int, msgspec.Meta(ge=1)]


class Limits(msgspec.Struct, frozen=True):
    """The limits of one notebook's run. Time spent waiting for a busy machine is not counted."""

    cell_seconds: Seconds = 60
    call_seconds: Seconds = 30
    notebook_seconds: Seconds = 900
    memory_mb: Annotated[int, msgspec.Meta(ge=64)] = 4096
    processes: Count = 128  # processes and threads together
    file_mb: Count = 256
    disk_mb: Count = 1024
    output_kb: Count = 100  # text kept from one cell
    notebook_output_mb: Count = 10  # output kept in all, with plots
