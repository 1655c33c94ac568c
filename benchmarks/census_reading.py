"""CPU time to read and check a census, from a small study to 300 treatments of 1,000 samples."""

import tempfile
import time
from pathlib import Path

import numpy as np

from gregaria.study.read_census import read_census

SAMPLES, PATCHES = 1000, 4


def write_study(census: Path, treatments: Path, size: int) -> None:
    random = np.random.default_rng(0)
    with census.open("w") as file:
        file.write("treatment,sample,patch,males,females\n")
        for treatment in range(size):
            counts = random.integers(0, 3, (SAMPLES * PATCHES, 2)).tolist()
            for row, (males, females) in enumerate(counts):
                file.write(f"T{treatment},{row // PATCHES + 1},{row % PATCHES + 1},{males},{females}\n")
    arenas = "".join(f"T{treatment},10,10,{PATCHES}\n" for treatment in range(size))
    treatments.write_text("treatment,males,females,patches\n" + arenas)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        census, treatments = Path(folder, "census.csv"), Path(folder, "treatments.csv")
        for size in (3, 30, 300):
            write_study(census, treatments, size)
            start = time.process_time()
            read_census(census, treatments)
            print(f"{size * SAMPLES * PATCHES:>9,} rows: {time.process_time() - start:.2f} s")


if __name__ == "__main__":
    main()
