"""How training and the benchmarks print their figures."""

from itertools import chain


def print_table(header, rows):
    """Print a Markdown table, with four significant digits."""
    for row in chain([header, ["---"] * len(header)], rows):
        cells = (f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)
    print()
