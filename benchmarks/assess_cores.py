"""`gengap.assess` on a large CSV file with one core and with two: the wall time, and whether the bytes are the same.

python benchmarks/assess_cores.py [--rows N] [--columns N] [--pairs N]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import duckdb

RUN = "import gengap, sys; gengap.assess(sys.argv[1], 'y', output=sys.argv[2])"


def write_table(path: Path, rows: int, columns: int) -> None:
    features = ", ".join(f"round(random(), 4) as x{number}" for number in range(columns))
    with duckdb.connect(config={"threads": 1}) as database:
        database.sql("select setseed(0)").fetchall()
        query = f"select *, (x0 * x1 + x2 + random() > 1.25)::int as y from (select {features} from range({rows}))"
        database.sql(query).write_csv(str(path))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--columns", type=int, default=10)
    parser.add_argument("--pairs", type=int, default=3, help="runs on one core and on two, taken in turn")
    given, times, results = parser.parse_args(), [], set()
    with tempfile.TemporaryDirectory() as folder:
        write_table(table := Path(folder, "table.csv"), given.rows, given.columns)
        for run, cores in enumerate([1, 2] * given.pairs):
            output, started = Path(folder, str(run)), time.monotonic()
            confine = partial(os.sched_setaffinity, 0, sorted(os.sched_getaffinity(0))[:cores])
            subprocess.run([sys.executable, "-c", RUN, table, output], check=True, preexec_fn=confine)
            times.append(time.monotonic() - started)
            results.add(tuple((output / name).read_bytes() for name in ("report.html", "summary.json")))
    for one, two in zip(times[::2], times[1::2], strict=True):
        print(f"One core {one:.1f} s, two {two:.1f} s: {one / two:.2f}x")
    sys.exit("The runs gave different bytes." if len(results) > 1 else 0)


if __name__ == "__main__":
    main()
