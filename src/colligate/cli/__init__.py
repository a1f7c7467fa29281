"""The `colligate` command."""

import gc
import sys

from colligate.base.errors import InputError
from colligate.base.progress import printable
from colligate.cli.app import app


def main() -> None:
    """A fault of the input gets one line and exit status 2. A bug keeps its traceback."""
    # Imports and a model make many objects and no garbage; looking for it takes a quarter of a short run.
    gc.set_threshold(200_000)
    try:
        app(prog_name="colligate")
    except InputError as error:
        print(f"colligate: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()
