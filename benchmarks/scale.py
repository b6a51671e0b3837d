"""Tables larger than memory, Dask, and peak memory. Linux only; each measured run is a process of its own.

python benchmarks/scale.py file --folder DIR [--rows 20000000] [--runs python cli] [--cap 2]
python benchmarks/scale.py rate [--tables 100]
python benchmarks/scale.py dask [--rows 600000] [--columns 150] [--kill]
python benchmarks/scale.py memory
"""

import argparse
import json
import os
import re
import resource
import signal
import subprocess
import sys
import tempfile
import threading
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

PART_ROWS = 500_000
TRUE = {"x0", "x1", "x2", "x3", "x4", "shop", "income"}


def part(number, rows, total):
    """29 features and y. x4 has seven standard errors in all `total` rows; one shop opens in the last 1%."""
    rng = np.random.default_rng([1000, number])
    frame = pd.DataFrame(rng.normal(size=(rows, 24))).add_prefix("x")
    frame["x5"] += frame.x0
    place = (number * PART_ROWS + np.arange(rows)) / total
    shop = np.where((place > 0.99) & (rng.random(rows) < 0.05), 12, rng.integers(0, 12, rows))
    frame["shop"] = np.array([f"shop {each}" for each in range(13)])[shop]
    frame["product"] = np.array([f"p{each}" for each in range(500)])[rng.zipf(1.3, rows) % 500]
    frame["income"] = np.where(rng.random(rows) < 0.1, np.nan, rng.lognormal(10, 1, rows))
    frame["visits"] = rng.poisson(2, rows)
    frame["day"] = np.datetime64("2020-01-01", "ms") + rng.integers(0, 1500, rows).astype("m8[D]")
    signal = frame.x0 + np.sin(2 * frame.x1) + 0.5 * frame.x2 * frame.x3 + 7 / total**0.5 * frame.x4
    signal += 1.0 * (shop == 12) + 0.2 * np.log(frame.income).fillna(10)
    return frame.assign(y=signal + rng.normal(size=rows))


def written(folder, rows):
    import pyarrow as pa
    import pyarrow.parquet as pq

    path = Path(folder) / f"scale-{rows}.parquet"
    if not path.exists():
        starts = enumerate(range(0, rows, PART_ROWS))
        parts = (pa.table(part(number, min(PART_ROWS, rows - start), rows)) for number, start in starts)
        first, draft = next(parts), path.with_suffix(".draft")
        with pq.ParquetWriter(draft, first.schema) as file:
            file.write_table(first)
            for table in parts:
                file.write_table(table)
        draft.rename(path)
    return path


def measured(arguments, cap=None):
    """The output of Python run with these arguments, its seconds, its CPU seconds and its resident bytes."""
    limit = cap and partial(resource.setrlimit, resource.RLIMIT_AS, (int(cap),) * 2)
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE, preexec_fn=limit)
    peak = 0
    while process.poll() is None:  # a child's rusage would count what it shared with us before it began
        found = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())
        peak = int(found[1]) * 1024 if found else peak
        cpu = sum(map(int, Path(f"/proc/{process.pid}/stat").read_text().split()[13:15]))
        time.sleep(0.25)
    if process.returncode:
        raise SystemExit(f"{arguments} failed.")
    return process.stdout.read(), time.perf_counter() - start, cpu / os.sysconf("SC_CLK_TCK"), peak


def file(options):
    path = str(written(options.folder, options.rows))
    script = "import pandas, germane; print(germane.select({}, 'y', progress=True).to_json())"
    runs = {
        "python": (["-c", script.format(repr(path))], options.cap * 1e9),
        "cli": (["-m", "germane", "select", path, "--target", "y", "--json"], options.cap * 1e9),
        "memory": (["-c", script.format(f"pandas.read_parquet({path!r})")], None),
    }
    print(f"{options.rows:,} rows of 30 columns, {os.path.getsize(path) / 1e9:.1f} GB")
    for name in options.runs:
        output, seconds, cpu, peak = measured(*runs[name])
        features = json.loads(output)["features"]
        print(
            f"{name}: {seconds:.0f} s, {cpu:.0f} s of CPU, {peak / 1e9:.2f} GB resident; {features}", end=" "
        )
        print("are the true features" if set(features) == TRUE else "are NOT the true features", flush=True)


def rate(options):
    """Files of 100,000 rows, read in blocks from a sample of 4000, against the same rows in memory."""
    import germane
    from germane.files import batches
    from germane.large import sample

    batches.LARGE_CELLS, sample.ROWS, n, found = 0, 4000, 100_000, []
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(1000, 1000 + options.tables):
            rng = np.random.default_rng(seed)
            a, level = rng.lognormal(size=n), rng.zipf(1.5, n) % 50
            frame = pd.DataFrame({"a": a, "proxy": np.log(a) + rng.normal(size=n), "b": rng.normal(size=n)})
            frame["level"], frame["count"] = [f"kind {each}" for each in level], rng.poisson(a**0.5)
            frame["gaps"] = np.where(rng.random(n) < 0.3, np.nan, rng.normal(size=n))
            y = np.sqrt(a) + rng.standard_t(5, n)
            frame["y"] = y > 3 if seed % 2 else y
            frame = frame.sort_values(["b", "y", "a"][seed % 3], ignore_index=True)
            frame.to_parquet(path := Path(folder) / "table.parquet")
            found.append([set(germane.select(each, "y", threads=1).features) for each in (path, frame)])
    false = np.sum([[each != {"a"} for each in pair] for pair in found], axis=0)
    same = sum(blocks == memory for blocks, memory in found)
    print(f"Of {len(found)} tables, wrong in blocks: {false[0]}; in memory: {false[1]}; the same: {same}")


def dask(options):
    from distributed import Client

    import germane

    rng = np.random.default_rng(1000)
    X = rng.standard_normal((options.columns, options.rows), np.float32).T
    weak = X[:, 4:12].sum(axis=1) * 8 / options.rows**0.5
    y = X[:, 0] + np.sin(2 * X[:, 1]) + X[:, 2] * X[:, 3] + weak + rng.normal(size=options.rows)

    def timed(name, **where):
        start = time.perf_counter()
        result = germane.select(X, y, **where)
        seconds = time.perf_counter() - start
        print(f"{name}: {seconds:.1f} s, {len(result.features)} features", flush=True)
        return result, seconds

    warnings.simplefilter("error", UserWarning)  # as those of large tasks are
    germane.select(X[:50_000], y[:50_000])
    expected, threads = timed("two threads", threads=2)
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        germane.select(X[:50_000], y[:50_000], executor=client)
        result, workers = timed("two workers", executor=client.get_executor())
        print(f"ratio {workers / threads:.2f}; the same result: {result == expected}")
        if options.kill:
            victim = min(client.run(os.getpid).values())
            threading.Timer(workers * 0.7, os.kill, (victim, signal.SIGKILL)).start()
            print("the same result:", timed("a worker killed", executor=client)[0] == expected)


def long_table(dtype, categories=0):
    rng, n = np.random.default_rng(1000), 2_000_000
    frame = pd.DataFrame(rng.standard_normal((25 - categories, n), dtype).T, copy=False).add_prefix("x")
    for j in range(categories):
        frame[f"c{j}"] = pd.Categorical.from_codes(
            rng.integers(0, 20, n, np.int8), list("abcdefghijklmnopqrst")
        )
    frame["y"] = frame.x0 + frame.x1**2 + rng.standard_normal(n, dtype)
    return frame


def wide_table(rows, columns, dtype):
    X = np.random.default_rng(1000).standard_normal((rows, columns), dtype)
    X[:, 0] += X[:, 1] + X[:, 2] ** 2
    return pd.DataFrame(X, columns=["y", *map(str, range(1, columns))], copy=False)


TABLES = {
    "2,000,000 × 25": partial(long_table, np.float64),
    "2,000,000 × 25, float32": partial(long_table, np.float32),
    "2,000,000 × 25, 8 of them factors": partial(long_table, np.float64, 8),
    "50,000 × 1000": partial(wide_table, 50_000, 1000, np.float64),
    "1000 × 50,000": partial(wide_table, 1000, 50_000, np.float64),
    "1000 × 50,000, float32": partial(wide_table, 1000, 50_000, np.float32),
}


def memory(options):
    """The peak counts the table itself, but not the libraries, which a small selection has loaded."""
    if options.table is None:
        for name in TABLES:
            print(measured([__file__, "memory", "--table", name])[0].decode(), end="", flush=True)
        return
    import germane

    def resident(kind):
        return int(re.search(rf"{kind}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) * 1024

    germane.select(wide_table(300, 5, np.float64), "y")
    imports, frame = resident("VmRSS"), TABLES[options.table]()
    Path("/proc/self/clear_refs").write_text("5")
    germane.select(frame, "y", threads=2)
    peak, size = (resident("VmHWM") - imports) / 1e6, frame.memory_usage(deep=True).sum() / 1e6
    print(f"| {options.table} | {size:.0f} | {peak:.0f} | {4 * size + 200:.0f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    each = {job: commands.add_parser(job.__name__) for job in (file, rate, dask, memory)}
    each[file].add_argument("--folder", required=True, help="where the file is written, once")
    each[file].add_argument("--rows", type=int, default=20_000_000)
    each[file].add_argument("--runs", nargs="*", default=["cli"], choices=["python", "cli", "memory"])
    each[file].add_argument("--cap", type=float, default=2, help="on the address space, in GB; 0 for none")
    each[rate].add_argument("--tables", type=int, default=100)
    each[dask].add_argument("--rows", type=int, default=600_000)
    each[dask].add_argument("--columns", type=int, default=150)
    each[dask].add_argument("--kill", action="store_true", help="run once more, and kill a worker")
    each[memory].add_argument("--table", choices=TABLES)
    for job, command in each.items():
        command.set_defaults(job=job)
    (arguments := parser.parse_args()).job(arguments)
