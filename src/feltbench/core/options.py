"""Every set of options that a user types, on the command line or in a config, is read here."""

from collections.abc import Mapping
from types import UnionType
from typing import Any, Literal, Self, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator
from pydantic_core import ErrorDetails

from feltbench.core.errors import InputError, brief, unknown_name
from feltbench.core.parsing import read_number, read_whole, read_word


class OptionError(InputError):
    """An option is bad. `key` names it where one alone is at fault, so that a config can point at its line."""

    def __init__(self, message: str, key: str | None) -> None:
        super().__init__(message)
        self.key = key


def explain(error: ErrorDetails) -> str:
    """Word one of Pydantic's findings as the end of a sentence."""
    if error["type"] == "value_error":
        return error["msg"].removeprefix("Value error, ").rstrip(".")
    if error["type"] == "missing":
        return "it is missing"
    return f"{error['msg'].replace('Input should', 'it should')}, not {brief(error['input'])}"


class Options(BaseModel):
    """Declare fields as plain `int`, `float`, `bool` or `Literal`; `$1,000` and `Cash` are then understood."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    @field_validator("*", mode="before")
    @classmethod
    def _forgive_form(cls, value: Any, info: ValidationInfo) -> Any:
        annotation = cls.model_fields[info.field_name or ""].annotation
        kinds = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)
        if isinstance(value, str):
            value = value.removeprefix("\ufeff").strip()
            if type(None) in kinds and str not in kinds and value.lower() in ("", "null"):
                return None
            if any(get_origin(kind) is Literal for kind in kinds):
                return read_word(value)
        if value is None or str in kinds:
            return value
        if float in kinds:
            return read_number(value)
        return read_whole(value) if int in kinds else value

    @classmethod
    def read(cls, values: Mapping[str, Any], what: str = "option") -> Self:
        """Validate what a user typed. `what` is how an error refers to one of these options."""
        named = {read_word(str(key)): value for key, value in values.items()}
        for key in named:
            if key not in cls.model_fields:
                raise OptionError(str(unknown_name(what, key, cls.model_fields)), key)
        try:
            return cls.model_validate(named)
        except ValidationError as error:
            first = error.errors()[0]
            bad_key = str(first["loc"][0]) if first["loc"] else None
            subject = f"{what} {bad_key}" if bad_key else f"{what}s"
            raise OptionError(f"Bad {subject}: {explain(first)}.", bad_key) from None
