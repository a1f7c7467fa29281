"""Whether this process is one of several that `torchrun` started."""

import os


def process_rank() -> int | None:
    """Its number from 0, or None if it was started in another way. Only the first reports and saves."""
    return int(os.environ["RANK"]) if "TORCHELASTIC_RUN_ID" in os.environ else None
