"""Write down what is asked for, so that the rules which read it rerun when it changes."""

from pathlib import Path

from gregaria.atomic import write_atomically
from gregaria.stages.running import run_stage


def main(output: str, payload: str) -> None:
    # Going back to earlier settings must count as a change too.
    for earlier in Path(output).parent.glob("*.json"):
        earlier.unlink(missing_ok=True)
    write_atomically(Path(output), payload.encode())


if __name__ == "__main__":
    run_stage(main)
