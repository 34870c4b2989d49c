"""From the repository root: python3 -m tests.conformance.generate [--seed N] [--scale N] [--out DIR]"""

import argparse
import importlib
import json
import pkgutil
import warnings
from pathlib import Path

import numpy as np

from . import families
from .encoding import code_of, values_text
from .pools import POOLS
from .suite import SECTIONS, Suite

HOME = Path(__file__).parent.parent


def parse_arguments():
    parser = argparse.ArgumentParser(description="Write the conformance cases by running NumPy and SciPy.")
    parser.add_argument("--seed", type=int, default=0, help="another seed gives other shapes, layouts and values")
    parser.add_argument("--scale", type=int, default=1, help="how many times to draw each section")
    parser.add_argument("--out", type=Path, default=HOME / "cases", help="the folder to write")
    parser.add_argument("--full", action="store_true", help="spell out every result, in place of digests")
    return parser.parse_args()


def draw_cases(options):
    """The distinct cases, as {line: case}. Each section has its own stream, so an edit stays local."""
    for module in pkgutil.iter_modules(families.__path__):
        importlib.import_module(f"{families.__name__}.{module.name}")
    cases = {}
    for repeat in range(options.scale):
        for write_section in SECTIONS:
            suite = Suite(f"{options.seed}/{repeat}/{write_section.__name__}", options.full)
            write_section(suite)
            cases.update((json.dumps(case, separators=(",", ":"), allow_nan=False), case) for case in suite.cases)
    return cases


def lines_by_group(cases):
    functions = json.loads((HOME / "functions.json").read_text())
    group_of = {name: group for group, names in functions.items() for name in names}
    groups = {}
    for line, case in sorted(cases.items(), key=lambda item: item[1][0].lstrip(".")):
        is_fault = len(case) > 3 and "id" in case[3]
        groups.setdefault("faults" if is_fault else group_of[case[0].lstrip(".")], []).append(line)
    return groups


def main():
    options = parse_arguments()
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    groups = lines_by_group(draw_cases(options))

    options.out.mkdir(parents=True, exist_ok=True)
    pools = {name: {code_of(v.dtype): values_text(v) for v in pool.values()} for name, pool in POOLS.items()}
    (options.out / "pools.json").write_text(json.dumps(pools, indent=2) + "\n")
    for group, lines in sorted(groups.items()):
        size = (options.out / f"{group}.jsonl").write_text("\n".join(lines) + "\n")
        print(f"{group:12} {len(lines):6} cases {size / 1000:7.0f} kB")


main()
