"""YAML files, and mappings checked against the dataclasses that they fill."""

from dataclasses import MISSING, fields, is_dataclass
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import yaml

from hand_pose_tracking.core.errors import InputError, reading, unknown

Settings = TypeVar("Settings")


def read_yaml(path: Path, expected: str) -> dict[str, Any]:
    with reading(path, expected):
        content = yaml.safe_load(path.read_bytes())
    if not isinstance(content, dict):
        raise InputError(f"{path} holds no `key: value` lines. Expected {expected}.")
    return content


def fill(kind: type[Settings], values: object, where: str) -> Settings:
    """A `kind` made of `values`. Unknown keys, missing keys and wrong types are named."""
    assert is_dataclass(kind)
    if not isinstance(values, dict):
        raise InputError(f"{where} must hold `key: value` lines, not {values!r}.")
    types = get_type_hints(kind)
    for key in values:
        if key not in types:
            raise InputError(f"{where}: {unknown('key', key, types)}")
    for field in fields(kind):
        if field.name not in values and field.default is field.default_factory is MISSING:
            raise InputError(f"{where}: add the key '{field.name}'.")
    return kind(**{key: _typed(types[key], v, f"{where}: {key}") for key, v in values.items()})


def _typed(kind: Any, value: object, where: str) -> object:
    if get_origin(kind) is UnionType:
        return None if value is None else _typed(get_args(kind)[0], value, where)
    if isinstance(kind, type) and is_dataclass(kind):
        return fill(kind, value, where)
    kind = get_origin(kind) or kind
    if kind is float and not isinstance(value, bool):
        try:
            return float(str(value))  # YAML 1.1 reads 1e-3 as text
        except ValueError:
            pass
    if type(value) is not kind:
        raise InputError(f"{where} must be of type {kind.__name__}, not {value!r}.")
    return value
