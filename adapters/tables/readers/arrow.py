"""Parquet files and Arrow tables, with Hugging Face's class labels as their names."""

import io
import json
from collections.abc import Iterable, Iterator
from typing import Any

from burnish.adapters.tables.readers.source import MAX_ROWS, TOO_MANY, Entries, Entry, Source, Warn
from burnish.core.errors import BadInput, require_extra
from burnish.core.text import MAX_UNZIPPED, TOO_LARGE, one_line, read_bytes

BATCH = 256  # rows, so that a file which unpacks too far is stopped early


def read_parquet(source: Source) -> Entries:
    require_extra("pyarrow", "parquet", source.name)
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(read_bytes(source.path)))
        if file.metadata.num_rows > MAX_ROWS:
            raise BadInput(f"{source.name} {TOO_MANY}")
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        if sum(group.total_byte_size for group in groups) > MAX_UNZIPPED:
            raise BadInput(f"{source.name} {TOO_LARGE}")
        schema = file.schema_arrow
        described = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
        features = described.get("info", {}).get("features", {})
        names = readable_columns(source.name, schema, source.warn)
        yield from entries_of(source.name, file.iter_batches(BATCH, columns=names), features)
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise BadInput(
            f"{source.name} cannot be read as Parquet ({one_line(str(error))}). Write it again or, "
            "if Git LFS holds it, fetch it."
        ) from None


def readable_columns(name: str, schema: Any, warn: Warn) -> list[str]:
    binary = [field.name for field in schema if _is_binary(field.type)]
    for column in binary:
        warn(f"In {name}, `{column}` holds binary data, such as images, and was not read.")
    return [column for column in schema.names if column not in binary]


def _is_binary(kind: Any) -> bool:
    inner = (kind.field(at).type for at in range(kind.num_fields))
    return any(map(_is_binary, inner)) if kind.num_fields else "binary" in str(kind)


def entries_of(name: str, batches: Iterable[Any], features: dict[str, Any]) -> Entries:
    labels = {column: found for column, kind in features.items() if (found := _labels(kind))}
    for number, row in enumerate(_rows(name, batches), 1):
        for column in labels.keys() & row.keys():
            row[column] = _named(row[column], labels[column])
        yield Entry(f"row {number}", row)


def _rows(name: str, batches: Iterable[Any]) -> Iterator[dict[str, Any]]:
    import pyarrow

    size = 0
    for batch in batches:
        if (size := size + batch.nbytes) > MAX_UNZIPPED:
            raise BadInput(f"{name} {TOO_LARGE}")
        # By way of text, or the 0.1 that was stored would come back as 0.10000000149.
        columns = [
            column.cast("string").cast("double") if column.type == pyarrow.float32() else column
            for column in batch.columns
        ]
        yield from pyarrow.table(columns, batch.schema.names).to_pylist()


def _labels(feature: Any) -> list[str] | None:
    """Those of a ClassLabel, or of a list of them."""
    if isinstance(feature, list) and feature:
        return _labels(feature[0])
    if not isinstance(feature, dict):
        return None
    is_label = feature.get("_type") == "ClassLabel"
    return feature.get("names") if is_label else _labels(feature.get("feature"))


def _named(value: object, names: list[str]) -> object:
    if isinstance(value, list):
        return [_named(item, names) for item in value]
    if not isinstance(value, int):
        return value
    return names[value] if 0 <= value < len(names) else None  # -1 marks a withheld label
