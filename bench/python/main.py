"""Checks and times the Python module, large files and Dask beside their peers."""

import argparse
import tempfile
from pathlib import Path

import time_calls
import time_cluster
import time_large

SUITES = ["calls", "operators", "pipelines", "views", "large", "dask"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", choices=SUITES, action="append")
    parser.add_argument("--work", default="", help="a regular expression that chooses rows")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--side", type=int, default=40000, help="of the large file")
    parser.add_argument("--folder", type=Path, help="for the large files (default: a temporary one, here)")
    options = parser.parse_args()
    suites = options.suite or SUITES
    if "calls" in suites:
        time_calls.overheads()
    for threads in options.threads:
        if "operators" in suites:
            time_calls.compare(time_calls.operator_rows(), options.work, threads)
        if "pipelines" in suites:
            time_calls.compare(time_calls.pipeline_rows(), options.work, threads)
        if "views" in suites:
            time_calls.compare(time_calls.view_rows(), options.work, threads)
    with tempfile.TemporaryDirectory(dir=".") as temporary:
        if "large" in suites:
            time_large.compare(options.folder or Path(temporary), options.side, options.work)
        if "dask" in suites:
            time_cluster.compare(Path(temporary).absolute(), options.work)


if __name__ == "__main__":
    main()
