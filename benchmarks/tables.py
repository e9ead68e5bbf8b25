"""Prints figures as the docs show them."""


def share(value):
    return f"{value:.3f}".replace("0.", ".", 1)


def table(headings, rows):
    print(f"\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
