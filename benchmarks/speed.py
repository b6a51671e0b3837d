"""Time germane beside its peers, and print a Markdown table for each section.

    python benchmarks/speed.py                 # every section but "million"
    python benchmarks/speed.py step million    # only these

It needs the `bench` extra. GERMANE_FOCI_PYTHON names a Python that has pyFOCI, and GERMANE_DATA the folder
of real tables; rows that lack what they need say so.
"""

import argparse
import multiprocessing
import platform
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version

import psutil
import speed_criteria
import speed_growth
import speed_workflows
from speed_timing import print_table

SECTIONS = speed_criteria.SECTIONS | speed_workflows.SECTIONS | speed_growth.SECTIONS


def run(name):
    """One section, in a process of its own, so that the memory of the others does not count."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(_print, name).result()


def _print(name):
    speed_criteria.warm_up()
    print_table(SECTIONS[name].__doc__, SECTIONS[name]())


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sections", nargs="*", help=", ".join(SECTIONS))
    names = parser.parse_args().sections or [name for name in SECTIONS if name != "million"]
    if unknown := set(names) - set(SECTIONS):
        parser.error(f"there is no section {unknown.pop()!r}")
    libraries = ", ".join(
        f"{name} {version(name)}" for name in ("numba", "numpy", "scipy", "scikit-learn", "ennemi")
    )
    machine = f"{psutil.cpu_count()} cores, {platform.machine()}"
    print(f"{machine}, Python {platform.python_version()}, {libraries}\n", flush=True)
    for name in names:
        run(name)


if __name__ == "__main__":
    main()
