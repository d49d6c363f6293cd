"""A game's record as a file that the browser saves."""

from datetime import datetime
from typing import Literal
from urllib.parse import quote

from fastapi import Response

from mustwin.ewn.records.record import Record, file_stem, record_text

Encoding = Literal["utf-8", "gb18030"]


def record_response(record: Record, when: datetime, encoding: Encoding, tag: str = "") -> Response:
    name = quote(f"{file_stem(record, when)}{tag}.txt")
    return Response(
        record_text(record, when).encode(encoding),
        media_type=f"text/plain; charset={encoding}",
        headers={"Content-Disposition": f"attachment; filename*=UTF-8''{name}"},
    )
