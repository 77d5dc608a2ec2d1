"""The cells of a spreadsheet that an agent wrote, and what its formulas gave."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

NOT_CALCULATED = "(formulas not calculated)"
ERROR_VALUES = ("#DIV/0!", "#REF!", "#NAME?", "#N/A", "#VALUE!", "#NUM!", "#NULL!")
_MOST_CELLS = 1_000_000
_FORMULA_THAT_GAVE_TEXT = re.compile(rb't="str"[^<]*<f[^<]*(?:</f>)?<v')  # It may be empty.

Rows = list[tuple[Any, ...]]


def lines_of(data: bytes) -> Iterator[str]:
    """A line for each row, with formulas as they are written. Their results follow each sheet."""
    written, stored = _cells(data, results=False), _cells(data, results=True)
    results = {title: dict(_results(rows, stored[title])) for title, rows in written.items()}
    values = [value for sheet in results.values() for value in sheet.values()]
    are_calculated = _are_calculated(values, data)
    for title, rows in written.items():
        yield f"# {title}"
        yield from ("\t".join(map(_as_typed, row)).rstrip("\t") for row in rows)
        for cell, value in results[title].items():
            if value or are_calculated:
                yield f"({cell} gives {_as_typed(value)})"
    if values and not are_calculated:
        yield NOT_CALCULATED


def filled_rows(data: bytes) -> list[int]:
    """How many rows are not blank, for each sheet that has any."""
    sheets = _cells(data, results=False).values()
    numbers = (sum(any(_as_typed(cell).strip() for cell in row) for row in rows) for rows in sheets)
    return list(filter(None, numbers))


def _cells(data: bytes, *, results: bool) -> dict[str, Rows]:
    import openpyxl

    book: Any = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=results)
    sheets: dict[str, Rows] = {}
    cells = 0
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # Some programs state a size that leaves cells out.
        sheets[sheet.title] = []
        for row in sheet.iter_rows(values_only=True):
            if (cells := cells + len(row) + 1) > _MOST_CELLS:
                raise ValueError(f"it has over {_MOST_CELLS:,} cells")
            sheets[sheet.title].append(tuple(row))
    return sheets


def _results(written: Rows, stored: Rows) -> Iterator[tuple[str, Any]]:
    from openpyxl.utils import get_column_letter

    for number, rows in enumerate(zip(written, stored, strict=True), 1):
        for column, (cell, result) in enumerate(zip(*rows, strict=True), 1):
            if cell != result:
                yield f"{get_column_letter(column)}{number}", result


def _are_calculated(results: list[Any], data: bytes) -> bool:
    """openpyxl stores no results. XlsxWriter stores 0 by default, and asks for a calculation."""
    if all(results):
        return True
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        asks = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
        sheets = (name for name in archive.namelist() if name.startswith("xl/worksheets/"))
        gave_text = any(_FORMULA_THAT_GAVE_TEXT.search(archive.read(name)) for name in sheets)
    return not asks and (gave_text or any(each is not None for each in results))


def _as_typed(cell: Any) -> str:
    """An array formula is an object with a text."""
    return "" if cell is None else str(getattr(cell, "text", cell))
