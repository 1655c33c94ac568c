"""How a job's process starts and ends."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from gregaria.errors import GregariaError
from gregaria.exiting import skip_last_collection


@contextmanager
def job_process() -> Iterator[None]:
    """What the user can mend becomes the log's last line."""
    skip_last_collection()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("gregaria").setLevel(logging.INFO)
    try:
        yield
    except GregariaError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        print(f"Error: {error}", flush=True)  # On a full disk the log cannot take it.
        sys.exit(f"Error: {error}")
