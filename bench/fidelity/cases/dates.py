"""Dates and times, which the texts mostly spell in other ways than JSON Schema's formats."""

from datetime import date, datetime, timezone

from pydantic import BaseModel, Field

from .case import Extraction


class Birth(BaseModel):
    name: str
    born: date


class Stay(BaseModel):
    guest: str
    check_in: date
    check_out: date


class Incident(BaseModel):
    server: str
    started_at: datetime = Field(description="When it began, in UTC")


class Invoice(BaseModel):
    number: str = Field(pattern=r"^INV-\d+$")
    issued: date
    paid: date | None = None


def utc(year: int, month: int, day: int, hour: int, minute: int) -> datetime:
    return datetime(year, month, day, hour, minute, tzinfo=timezone.utc)


GROUPS = [
    Extraction(
        "",
        {
            "Ines Vidal was born on 14 March 1988.": Birth(
                name="Ines Vidal", born=date(1988, 3, 14)
            ),
            "On July 2, 2001, Sam Reed was born.": Birth(name="Sam Reed", born=date(2001, 7, 2)),
            "Yuki Sato, date of birth 1975/11/30.": Birth(
                name="Yuki Sato", born=date(1975, 11, 30)
            ),
        },
    ),
    Extraction(
        "Extract the booking: ",
        {
            "Olga stays from 3 May 2025 to 9 May 2025.": Stay(
                guest="Olga", check_in=date(2025, 5, 3), check_out=date(2025, 5, 9)
            ),
            "Ben arrives on December 28, 2024 and leaves on January 4, 2025.": Stay(
                guest="Ben", check_in=date(2024, 12, 28), check_out=date(2025, 1, 4)
            ),
            "Farid leaves on 2026-02-17, having come on 2026-02-11.": Stay(
                guest="Farid", check_in=date(2026, 2, 11), check_out=date(2026, 2, 17)
            ),
        },
    ),
    Extraction(
        "Extract as JSON: ",
        {
            "Server db1 went down on 5 June 2024 at 14:30 UTC.": Incident(
                server="db1", started_at=utc(2024, 6, 5, 14, 30)
            ),
            "2023-10-21 03:15 UTC: web7 stops answering.": Incident(
                server="web7", started_at=utc(2023, 10, 21, 3, 15)
            ),
            "At 09:05 UTC on April 18, 2025, the server atlas crashed.": Incident(
                server="atlas", started_at=utc(2025, 4, 18, 9, 5)
            ),
        },
    ),
    Extraction(
        "Extract as JSON: ",
        {
            "INV-204 was issued on 8 January 2024 and paid on 1 February 2024.": Invoice(
                number="INV-204", issued=date(2024, 1, 8), paid=date(2024, 2, 1)
            ),
            "INV-77, issued September 19, 2023, is still unpaid.": Invoice(
                number="INV-77", issued=date(2023, 9, 19)
            ),
            "On 2025-06-30 they paid INV-1310, dated 2025-06-12.": Invoice(
                number="INV-1310", issued=date(2025, 6, 12), paid=date(2025, 6, 30)
            ),
        },
    ),
]
