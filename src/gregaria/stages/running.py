"""How every stage's process starts and ends."""

import logging
import sys
from collections.abc import Callable

from gregaria.errors import GregariaError


def run_stage(main: Callable[..., None]) -> None:
    """Call `main` on the command's arguments. What the user can mend is the log's last line."""
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("gregaria").setLevel(logging.INFO)
    try:
        main(*sys.argv[1:])
    except GregariaError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        print(f"Error: {error}", flush=True)  # on a full disk the log cannot take it
        sys.exit(f"Error: {error}")
