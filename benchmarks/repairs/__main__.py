"""Unpacks the faulty repositories into a new folder, with a file of cases for `handrail eval`."""

import argparse
from pathlib import Path

from benchmarks.repairs.repositories import write_cases

parser = argparse.ArgumentParser(prog="python -m benchmarks.repairs", description=__doc__)
parser.add_argument("folder", type=Path)
folder = parser.parse_args().folder
if folder.exists():
    parser.error(f"{folder} exists already. Name a new folder.")
print(write_cases(folder))
