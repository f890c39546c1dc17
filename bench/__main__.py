"""`python -m bench`: time conv2d and the layers against their peers."""

import random
from importlib.metadata import version

import click

from bench import extras, files, scale
from bench.tables import DOCS_DIRECTORY, print_table, write_docs_section

TABLE_BENCHMARKS = {
    "lists": extras.benchmark_lists,
    "start-up": extras.benchmark_startup,
    "memory": extras.benchmark_memory,
    "borders": extras.benchmark_borders,
    "hard-data": extras.benchmark_uncertain_outputs,
    "command": files.benchmark_command_line,
    "dask": scale.benchmark_dask,
    "far-corner": scale.benchmark_large_indices,
}


def filter_cases(cases, substring):
    if not (cases := [case for case in cases if substring in f"{case.group} {case}"]):
        raise click.UsageError(f"--only {substring!r} matches no case's name or group")
    return cases


def compare_with_peers(part, seed, only, write):
    from bench import arrays, cases, chart, layers, networks
    from bench.floors import measure_multiply_add_rate

    source, benchmark = (cases, arrays) if part == "arrays" else (networks, layers)
    case_sets = {"standard": source.STANDARD_CASES, "drawn": list(source.generate_random_cases(seed))}
    if only:
        case_sets = {"filtered": filter_cases([*case_sets["standard"], *case_sets["drawn"]], only)}
    timings = {name: [] for name in case_sets}
    for name, case_set in case_sets.items():
        print_table(benchmark.measure_cases(case_set, timings[name]))
        summary = print_table(benchmark.summarize_timings(timings[name]))
        if write:
            write_docs_section(f"{part}-{name}", summary)
    packages = ("numpy", "numba", "opencv-python-headless", "torch", "jax", "scipy")
    environment = (
        f"The peak rate was {measure_multiply_add_rate() / 1e9:.0f} billion multiply-adds per second. "
        f"The random cases are from `--seed {seed}`. "
        f"Versions: {', '.join(f'{name} {version(name)}' for name in packages)}."
    )
    print(environment, end="\n\n")
    if write:
        write_docs_section(f"{part}-setting", environment)
    if write and part == "arrays":
        chart.draw_speedups(timings["standard"], DOCS_DIRECTORY / "speed.svg")


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(["arrays", "layers", *TABLE_BENCHMARKS]))
@click.option("--seed", type=int, help="The seed of the random cases. The default is a new one for each run.")
@click.option("--only", default="", help="Run only the cases whose name or group contains this text.")
@click.option("--write", is_flag=True, help="Write the summary tables to docs/speed.md.")
def main(parts, seed, only, write):
    """Run the benchmarks PARTS, by default `arrays` and `layers`."""
    if write and only:
        raise click.UsageError("--write needs every case; omit --only")
    for part in parts or (["arrays"] if only else ["arrays", "layers"]):
        if part in TABLE_BENCHMARKS:
            table = print_table(TABLE_BENCHMARKS[part]())
            if write:
                write_docs_section(part, table)
        else:
            compare_with_peers(part, random.randrange(10**6) if seed is None else seed, only, write)


if __name__ == "__main__":
    main()
