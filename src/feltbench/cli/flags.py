"""Several commands share these arguments and flags."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from feltbench.core.errors import InputError
from feltbench.core.parsing import read_number, read_whole, read_word

if TYPE_CHECKING:
    from feltbench.config.arguments import RunOptions


def whole(text: str) -> int:
    try:
        return read_whole(text)
    except ValueError as error:
        raise typer.BadParameter(f"{error}.") from None


def number(text: str) -> float:
    try:
        return read_number(text)
    except ValueError as error:
        raise typer.BadParameter(f"{error}.") from None


def pairs(texts: Sequence[str] | None, form: str) -> dict[str, str]:
    """Read repeated flags of the form NAME=VALUE."""
    split = [text.partition("=") for text in texts or ()]
    if not all(name.strip() and value.strip() for name, _, value in split):
        raise InputError(f"Write it as {form}.")
    found: dict[str, str] = {}
    for name, value in ((name.strip(), value.strip()) for name, _, value in split):
        if found.setdefault(name, value) != value:
            raise InputError(f"{form.split()[0]} gives {name} two different values. Give it once.")
    return found


def options(texts: Sequence[str] | None) -> dict[str, str]:
    spelt_alike = [
        read_word(name) + mark + value for name, mark, value in (text.partition("=") for text in texts or ())
    ]
    return pairs(spelt_alike, "--set KEY=VALUE, such as --set rounds=25")


def prices(texts: Sequence[str] | None) -> dict[str, str]:
    return pairs(texts, "--price NAME=IN/OUT, such as --price smol=0.5/1.5")


def key_envs(texts: Sequence[str] | None) -> dict[str, str]:
    return pairs(texts, "--key-env NAME=VARIABLE, such as --key-env kimi=MOONSHOT_API_KEY")


def run_options(given: Mapping[str, Any]) -> "RunOptions":
    """Turn a command's parameters into the Python form's keywords. A switch that is off leaves the config's value."""
    from feltbench.config.arguments import RunOptions

    named = {name: value for name, value in given.items() if name in RunOptions.__annotations__ and value is not False}
    paired = {"options": options(given.get("options")), "prices": prices(given["price"])}
    named |= {name: given.get(name) for name in ("stream", "system_message")}
    return cast(RunOptions, named | paired | {"key_envs": key_envs(given["key_env"])})


def quoted(path: Path) -> str:
    """Return a path as it would be typed. Double quotes work in every common shell."""
    return f'"{path}"' if " " in str(path) else str(path)


RunFolder = Annotated[Path, typer.Argument(metavar="DIR", help="A run's folder.")]
OutFolder = Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The run's folder.")]
NewFolder = Annotated[
    Path | None, typer.Option("--out", "-o", metavar="DIR", help="The run's folder; by default a new one in ./runs.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Players = Annotated[
    list[str] | None,
    typer.Option(
        "--player",
        "-p",
        metavar="PLAYER",
        help="bot:NAME, human, provider:model, MODEL@URL or a model of llm; LABEL= in front names it. Repeatable.",
    ),
]
Options = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="A game option: rounds=25, or blackjack.rounds=25. Repeatable."),
]
ConfigFile = Annotated[
    Path | None,
    typer.Option("--config", metavar="FILE", help="A YAML config, or a shipped one: eval, quick, standard."),
]
Seed = Annotated[str | None, typer.Option(metavar="TEXT", help="Derive the seeds from this text, not at random.")]
SeedsFrom = Annotated[
    Path | None, typer.Option(metavar="DIR|FILE", help="Take the seeds from another run, or from a list in a file.")
]
Wordings = Annotated[
    list[str] | None,
    typer.Option(
        "--wording",
        metavar="NAME",
        help="standard, brief, prose, neutral or all. Each model sits under each. Repeatable.",
    ),
]
Instructions = Annotated[str | None, typer.Option(metavar="TEXT", help="Add this to every model's system prompt.")]
Template = Annotated[Path | None, typer.Option(metavar="FILE", help="A Jinja template of your own for the prompt.")]
Stream = Annotated[
    bool | None,
    typer.Option("--stream/--no-stream", help="Stream replies. By default a provider's are, and a server's are not."),
]
SystemMessage = Annotated[
    bool | None,
    typer.Option(
        "--system-message/--no-system-message", help="Send the rules as a system message, or in the user's turn."
    ),
]
Structured = Annotated[bool, typer.Option("--structured", help="Hold replies to a JSON schema.")]
Tools = Annotated[
    list[str] | None,
    typer.Option(metavar="TOOL", help="python lets models run code. Repeat it with none for a row of each."),
]
Retries = Annotated[
    int | None, typer.Option(parser=whole, metavar="N", help="Further tries after an unusable reply; 3 by default.")
]
MaxTokens = Annotated[
    int | None, typer.Option(parser=whole, metavar="N", help="The reply limit, thinking included; 64,000 by default.")
]
Timeout = Annotated[
    float | None, typer.Option(parser=number, metavar="SECONDS", help="The longest that one call may take.")
]
Budget = Annotated[
    float | None,
    typer.Option(
        parser=number, metavar="USD", help="Start no call that could take the spending, over all resumes, past this."
    ),
]
Prices = Annotated[
    list[str] | None,
    typer.Option("--price", metavar="NAME=IN/OUT", help="A player's dollars per million tokens. Repeatable."),
]
KeyEnvs = Annotated[
    list[str] | None,
    typer.Option("--key-env", metavar="NAME=VARIABLE", help="The variable that holds a player's key. Repeatable."),
]
Games = Annotated[list[str] | None, typer.Argument(metavar="GAME...", help="blackjack, roulette, holdem or deal.")]
UntilDecided = Annotated[bool, typer.Option("--until-decided", help="Go on only while a player's place is open.")]
Margin = Annotated[float | None, typer.Option(parser=number, metavar="X", help="A gap in score too small to matter.")]
Temperature = Annotated[float | None, typer.Option(parser=number, metavar="X", help="By default, the provider's.")]
ReasoningEffort = Annotated[
    list[str] | None,
    typer.Option(metavar="LEVEL", help="none, minimal, low, medium, high, xhigh or max. Repeat it for a row at each."),
]
Concurrency = Annotated[
    int | None, typer.Option(parser=whole, metavar="N", help="Calls in flight for each player; 8 by default.")
]
Advanced = Annotated[
    bool | None, typer.Option("--advanced", help="The advanced exam, which asks for whole strategies.")
]
Batch = Annotated[
    bool, typer.Option("--batch", help="Use the batch API of OpenAI, Anthropic or Google: half price, within a day.")
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Estimate calls, tokens and dollars; call no one.")]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Work on a Dask cluster: its scheduler, or local.")
]
