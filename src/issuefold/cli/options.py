"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

Subjects = Annotated[list[str] | None, Argument(metavar="KEY... | FILE...", show_default=False)]
Db = Annotated[Path, Option("--db", envvar="ISSUEFOLD_DB", metavar="FILE", help="The store.")]
Encoder = Annotated[
    str | None,
    Option(
        envvar="ISSUEFOLD_ENCODER",
        metavar="NAME",
        help="The sentence encoder: 'default', a Hugging Face name, a folder, or 'none' to go by words alone.",
    ),
]
Cluster = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="A Dask scheduler, whose workers are to encode, read screenshots and generate."),
]
Json = Annotated[bool, Option("--json", help="Print JSON Lines.")]
Html = Annotated[Path | None, Option(metavar="FILE", help="Where to write the report; by default, beside the store.")]
Project = Annotated[
    str | None,
    Option(metavar="NAME", help="The project (a name, owner/repo or URL) of records that name none."),
]
DateOrder = Annotated[Literal["dmy", "mdy"] | None, Option(help="How to read a date such as 01/02/2026.")]
Column = Annotated[
    list[str] | None,
    Option(
        metavar="FIELD=HEADING", help="The column that holds a field, such as title=Headline. Repeat it for others."
    ),
]
Since = Annotated[
    str | None,
    Option(metavar="WHEN", help="From a tracker, fetch only issues changed since then: 90d, 2y or 2026-03-01."),
]
Images = Annotated[
    bool | None,
    Option(
        "--images/--no-images",
        show_default=False,
        help="Download all pictures, those that files link to as well, or none. By default a sync takes the newest.",
    ),
]

METHOD_NAMES = "fold, or one of the paper's: mdns, kcms, t5, bart, pegasus, primera"
Words = Annotated[int | None, Option(min=1, help="Length, in words.")]
Model = Annotated[
    str | None,
    Option(
        metavar="NAME|PATH",
        help="For kcms, a word2vec file. For t5, bart, pegasus and primera, a Hugging Face name or a folder.",
    ),
]
