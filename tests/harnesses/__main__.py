"""Run the newest real harnesses against a scripted provider, and check how yog-inspect reads them: `make harnesses`."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from tests.harnesses import reading
from tests.harnesses.harness import HARNESSES
from tests.harnesses.install import install, reported_version, require_node
from tests.harnesses.provider import Provider
from tests.harnesses.run import Run, RunStrayed, scratch_env
from tests.harnesses.scenarios import SCENARIOS


def parse_arguments():
    names = [harness.name for harness in HARNESSES]
    parser = argparse.ArgumentParser(prog="python -m tests.harnesses", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="HARNESS", help=f"any of {', '.join(names)} (default: all)")
    default = Path(sys.executable).with_name("yog-inspect")
    parser.add_argument("--bin", type=Path, default=default, help="the yog-inspect to check (default: the venv's)")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the runs' files in a new folder under DIR")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in names]:
        parser.error(f"no harness is named {unknown[0]}; choose from {', '.join(names)}")
    if not arguments.bin.is_file():
        parser.error(f"{arguments.bin} is not a file; give --bin the path of yog-inspect")
    return arguments


def play(scenario, harness, program, inspect, folder):
    """Take a harness through a scenario, and yield a line for each difference."""
    with Provider(scenario.replies) as provider, Run(harness.name, program, harness.setup(provider.url), folder) as run:
        run.env["PATH"] += f":{inspect.parent}"
        records = {"session": (run.home / harness.store, harness.session), "capture": (run.stdout, harness.capture)}
        try:
            for moment, expected_of in scenario.moments(run, provider):
                if moment == "as exported":
                    records = {"export": (run.export, harness.session)}
                for kind, (path, record) in records.items():
                    # A capture has only the first turn.
                    is_of_use = record and not (kind == "capture" and moment == "after the undo")
                    if not (expected := is_of_use and expected_of(record)):
                        continue
                    expected["source"] = harness.source
                    for difference in reading.differences(inspect, path, run.env, expected):
                        yield f"{kind}, {moment}: {difference}"
        except RunStrayed as error:
            yield str(error)


def check(harness, inspect, folder):
    """Print a harness's differences as they are found, and return its version and their number in each scenario."""
    print(f"Installing {harness.package}", file=sys.stderr)
    program = install(harness)
    version = reported_version(program, scratch_env(folder / "version") | harness.setup("").env)
    counts = []
    for scenario in SCENARIOS:
        if scenario.only_for and harness.name not in scenario.only_for:
            counts.append(None)
            continue
        print(f"Running {harness.name} {version}: {scenario.name}", file=sys.stderr)
        differences = list(play(scenario, harness, program, inspect, folder / scenario.name))
        for difference in differences:
            print(f"{harness.name}/{scenario.name}: {difference}", flush=True)
        counts.append(len(differences))
    return version, counts


def print_table(results):
    rows = [["Harness", "Version", *(scenario.name for scenario in SCENARIOS)]]
    for name, (version, counts) in results.items():
        rows.append([name, version, *(f"{count} wrong" if count else "ok" if count == 0 else "-" for count in counts)])
    for row in rows:
        print("  ".join(cell.ljust(10) for cell in row).rstrip())


def main():
    arguments = parse_arguments()
    require_node()
    chosen = [harness for harness in HARNESSES if harness.name in arguments.names or not arguments.names]
    if arguments.keep:
        arguments.keep.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="harnesses-", dir=arguments.keep)).resolve()
    try:
        results = {harness.name: check(harness, arguments.bin.absolute(), folder / harness.name) for harness in chosen}
    finally:
        if arguments.keep:
            print(f"The runs are kept in {folder}", file=sys.stderr)
        else:
            shutil.rmtree(folder)
    print_table(results)
    return int(any(any(counts) for _, counts in results.values()))


if __name__ == "__main__":
    sys.exit(main())
