"""JSON Lines: a document on each line."""

import json
from collections.abc import Iterator

from colligate.base.errors import InputError
from colligate.corpus.document import Passage, encodable
from colligate.corpus.formats.rows import NoTextError, check_not_results, find_column
from colligate.corpus.options import Reading
from colligate.corpus.sources import Source


def read_jsonl(source: Source, reading: Reading) -> Iterator[Passage]:
    decode, count = json.JSONDecoder(strict=False).decode, 0
    for number, line in enumerate(source.lines(reading.encoding), 1):
        if not (line := line.lstrip("\ufeff").strip()):  # the mark is left where files were joined
            continue
        place, count = f"{source.name}, line {number}", count + 1
        try:
            record = decode(line)
            if "\\ud" in line or "\\uD" in line:
                encodable(json.dumps(record, ensure_ascii=False), place)
        except InputError:
            raise
        except (ValueError, RecursionError) as error:
            reason = (
                "it is nested too deeply"
                if isinstance(error, RecursionError)
                else getattr(error, "msg", error)
            )
            raise InputError(
                f"{place}: this is not JSON ({reason}); put one whole object on each line."
            ) from None
        if not isinstance(record, dict):
            raise InputError(
                f"{place}: this is not a JSON object; put one, with a field for the text, on each line."
            )
        names = list(record)
        if count == 1:
            check_not_results(source, names)
        try:
            text = record.pop(names[find_column(place, names, reading.text_column)])
        except NoTextError as error:
            raise (error if count == 1 else InputError(str(error))) from None
        if isinstance(text, list | dict):
            raise InputError(
                f"{place}: {reading.text_column} holds a {type(text).__name__}; make it a string."
            )
        shown = text if isinstance(text, str) else "" if text is None else json.dumps(text)
        yield from reading.passages(f"{source.name}:{count}", shown, record)
