"""From the repository root: python3 -m tests.conformance.generate [GROUP ...] [--seed N] [--scale N] [--out DIR]"""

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
FUNCTIONS = json.loads((HOME / "functions.json").read_text())
# Families that cut across the functions, and so are groups of their own.
TOPICS = {"faults", "numbers", "arrays", "ufuncs"}
# Whole packages, whose families name their functions.
TOPICS |= {"signal", "ndimage", "series"}
GROUP_OF = {name: group for group, names in FUNCTIONS.items() for name in names}


def parse_arguments():
    parser = argparse.ArgumentParser(description="Write the conformance cases by running NumPy and SciPy.")
    parser.add_argument("groups", nargs="*", help="the groups to write; by default those that cases/ holds")
    parser.add_argument("--seed", type=int, default=0, help="another seed gives other shapes, layouts and values")
    parser.add_argument("--scale", type=int, default=1, help="how many times to draw each section")
    parser.add_argument("--out", type=Path, default=HOME / "cases", help="the folder to write")
    parser.add_argument("--full", action="store_true", help="spell out every result, in place of digests")
    options = parser.parse_args()
    if unknown := set(options.groups) - {*FUNCTIONS, *TOPICS}:
        parser.error(f"no group is named {', '.join(sorted(unknown))}")
    options.groups = options.groups or [path.stem for path in (HOME / "cases").glob("*.jsonl")]
    return options


def import_families(groups):
    """A family that is named after a group writes that group alone, so no other group needs it."""
    names = {module.name for module in pkgutil.iter_modules(families.__path__)}
    wanted = names & set(groups)
    if set(groups) - names:
        wanted |= names - {*FUNCTIONS, *TOPICS}
    for name in sorted(wanted):
        importlib.import_module(f"{families.__name__}.{name}")


def group_of(case, write_section):
    family = write_section.__module__.rpartition(".")[2]
    return family if family in FUNCTIONS or family in TOPICS else GROUP_OF[case[0].lstrip(".")]


def draw_cases(options):
    """The distinct cases, as {group: {line: function}}. Each section has its own stream, so an edit stays local."""
    groups = {}
    for repeat in range(options.scale):
        for write_section in SECTIONS:
            suite = Suite(f"{options.seed}/{repeat}/{write_section.__name__}", options.full)
            write_section(suite)
            for case in suite.cases:
                line = json.dumps(case, separators=(",", ":"), allow_nan=False)
                groups.setdefault(group_of(case, write_section), {})[line] = case[0].lstrip(".")
    return groups


def main():
    options = parse_arguments()
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    import_families(options.groups)
    groups = draw_cases(options)

    options.out.mkdir(parents=True, exist_ok=True)
    pools = {name: {code_of(v.dtype): values_text(v) for v in pool.values()} for name, pool in POOLS.items()}
    (options.out / "pools.json").write_text(json.dumps(pools, indent=2) + "\n")
    for group in sorted(options.groups):
        lines = sorted(groups[group], key=groups[group].get)
        size = (options.out / f"{group}.jsonl").write_text("\n".join(lines) + "\n")
        print(f"{group:12} {len(lines):6} cases {size / 1000:7.0f} kB")


main()
