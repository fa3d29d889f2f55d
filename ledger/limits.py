"""The limits on what can be recorded, as annotated types, and the validation that enforces them."""

import datetime
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import msgspec
from msgspec import Meta

from vitae_ledger.ledger.errors import BadInput
from vitae_ledger.ledger.names import suggestion

if TYPE_CHECKING:
    from msgspec.inspect import Type

MAX_AMOUNT = 1_000
MAX_DICE = 100
MAX_BOXES = 50
MAX_NAME = 200
MAX_NOTE = 10_000
MAX_FILE_BYTES = 20 * 1024 * 1024
LAST_DATE = datetime.date(8999, 12, 31)

Amount = Annotated[int, Meta(ge=0, le=MAX_AMOUNT)]
Count = Annotated[int, Meta(ge=1, le=MAX_AMOUNT)]
Rating = Annotated[int, Meta(ge=0, le=10)]
Difficulty = Annotated[int, Meta(ge=2, le=10)]
Pool = Annotated[int, Meta(ge=1, le=MAX_DICE)]
EntryNumber = Annotated[int, Meta(ge=0, le=2**31 - 1)]
Key = Annotated[str, Meta(max_length=MAX_NAME)]
Keys = Annotated[tuple[Key, ...], Meta(max_length=MAX_AMOUNT)]

# A field marked as free text is searched for secret names when it is recorded, and can be hidden from players.
FREE_TEXT = Meta(title="free text")
Name = Annotated[str, Meta(max_length=MAX_NAME, pattern=r"\S"), FREE_TEXT]
PersonName = Annotated[str, Meta(max_length=MAX_NAME, pattern=r"\S")]
Label = Annotated[str, Meta(max_length=MAX_NAME), FREE_TEXT]
Text = Annotated[str, Meta(max_length=MAX_NOTE), FREE_TEXT]
# The name of a row in the rules, such as a weapon, is treated likewise, since users can add their own rows.
ROW_NAME = Meta(title="row name")
RowName = Annotated[str, Meta(max_length=MAX_NAME), ROW_NAME]
RowNames = Annotated[tuple[Key, ...], Meta(max_length=MAX_DICE), ROW_NAME]

T = TypeVar("T")


def checked(value: object, kind: type[T], where: str = "") -> T:
    """Validate `value` and convert it to the type `kind`, or raise `BadInput` naming the field and its limit.

    `where` is the value's own name, which is put before the field's in the message.
    """
    try:
        plain = msgspec.json.decode(msgspec.json.encode(value))
    except UnicodeError:
        raise BadInput("Some of the text is not valid Unicode.", "bad_value") from None
    except RecursionError:
        raise BadInput("A value is nested too deeply.", "past_limit") from None
    except (TypeError, ValueError, OverflowError, msgspec.ValidationError) as error:
        raise BadInput(f"A value cannot be recorded: {error}.", "bad_value") from None
    try:
        return msgspec.convert(plain, kind)
    except msgspec.ValidationError as error:
        from msgspec.inspect import type_info

        key, complaint = _first_fault(type_info(kind), plain, where) or ("", f"{error}.")
        raise BadInput(f"{key} {complaint}".lstrip(), "bad_value", **({"key": key} if key else {})) from None


def check_date(date: datetime.date | None) -> None:
    """Raise `BadInput` for a date past the last one that the game's calendar allows."""
    if date is not None and date > LAST_DATE:
        raise BadInput(f"{date} is past the limit: game dates run from year 1 to {LAST_DATE.year}.", "past_limit")


def _first_fault(kind: "Type", value: Any, path: str) -> tuple[str, str] | None:
    """Return the dotted path of the first invalid part of `value` and a complaint about it, or None if it is valid.

    msgspec's own message will not do, since it leaves out the keys of a dict.
    """
    from msgspec import inspect as types

    def inside(key: object) -> str:
        return f"{path}.{key}" if path else str(key)

    shown = repr(value)[:60]
    low: float | None
    high: float | None
    parts: list[tuple[Type, Any, str]] = []
    match kind, value:
        case types.Metadata(), _:
            parts = [(kind.type, value, path)]
        case types.UnionType(), _:
            faults = [_first_fault(member, value, path) for member in kind.types]
            words = [v for m in kind.types if isinstance(m, types.LiteralType) for v in m.values]
            if not all(faults):
                return None
            # Prefer the complaint of a union member whose type the value has.
            key, closest = min(filter(None, faults), key=lambda fault: ": it must be " in fault[1])
            others = "".join(f" It can also be '{word}'." for word in words if "Did you" not in closest)
            return key, closest + others
        case types.StructType(), dict():
            fields = {field.encode_name: field for field in kind.fields}
            for key in value.keys() - fields.keys() - {kind.tag_field}:
                return "", f"Unknown key '{inside(key)[:200]}'.{suggestion(key, fields)}"
            for key in (key for key, field in fields.items() if field.required and key not in value):
                return inside(key), "is missing."
            parts = [(fields[key].type, item, inside(key)) for key, item in value.items() if key in fields]
        case types.DictType(), dict():
            parts = [(kind.value_type, item, inside(key)) for key, item in value.items()]
            parts += [(kind.key_type, key, f"A key of {path}") for key in value]
        case types.VarTupleType(), list():
            if kind.max_length is not None and len(value) > kind.max_length:
                return path, f"has {len(value):,} items, and the limit is {kind.max_length:,}."
            parts = [(kind.item_type, item, path) for item in value]
        case types.LiteralType(), _:
            if value not in kind.values:
                return path, f"cannot be {shown}.{suggestion(str(value), map(str, kind.values))}"
        case (types.IntType(ge=low, le=high), int()) | (types.FloatType(ge=low, le=high), int() | float()) if (
            not isinstance(value, bool)
        ):
            if low is not None and high is not None and not low <= value <= high:
                return path, f"cannot be {shown}: the limits are {low:,} and {high:,}."
        case types.StrType(), str():
            if kind.max_length is not None and len(value) > kind.max_length:
                return path, f"has {len(value):,} characters, and the limit is {kind.max_length:,}."
            if kind.pattern and not value.strip():
                return path, "cannot be empty."
        case (types.BoolType(), bool()) | (types.NoneType(), None) | (types.AnyType() | types.DateType(), _):
            pass
        case _:
            expected = {
                types.IntType: "a whole number",
                types.FloatType: "a number",
                types.BoolType: "true or false",
                types.StrType: "text",
                types.VarTupleType: "a list",
            }
            return path, f"cannot be {shown}: it must be {expected.get(type(kind), 'a table')}."
    return next(filter(None, (_first_fault(*part) for part in parts)), None)
