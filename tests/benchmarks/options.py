"""The command-line options that the benchmarks share."""

import argparse
import compileall
import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

import vitae_ledger as v


@contextmanager
def benchmark(description, repeats=None, **own_options):
    """Yield the parsed options, whose `folder` exists. Each of `own_options` has the keywords of `add_argument`."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--entries", type=int, default=100_000)
    parser.add_argument("--folder", type=Path, help="keep the generated chronicles here, and use them again")
    if repeats:
        parser.add_argument("--repeats", type=int, default=repeats)
    for name, keywords in own_options.items():
        parser.add_argument(f"--{name}", **keywords)
    options = parser.parse_args()
    # An installed Vitae is compiled already, so compiling must not be timed.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    compileall.compile_dir(Path(v.__file__).parent, quiet=2)
    with tempfile.TemporaryDirectory() as scratch:
        options.folder = (options.folder or Path(scratch)).resolve()
        options.folder.mkdir(exist_ok=True)
        yield options
