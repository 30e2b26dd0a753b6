"""Unions of models, with and without a discriminator, and of scalars."""

from typing import Literal

from pydantic import BaseModel, Field

from .case import Extraction


class Card(BaseModel):
    method: Literal["card"] = "card"
    last_digits: str


class Cash(BaseModel):
    method: Literal["cash"] = "cash"
    currency: str


class Voucher(BaseModel):
    method: Literal["voucher"] = "voucher"
    code: str


class Purchase(BaseModel):
    amount: float
    payment: Card | Cash | Voucher = Field(discriminator="method")


class Circle(BaseModel):
    kind: Literal["circle"]
    radius: float


class Rectangle(BaseModel):
    kind: Literal["rectangle"]
    width: float
    height: float


class Drawing(BaseModel):
    shapes: list[Circle | Rectangle]


class Person(BaseModel):
    first_name: str
    last_name: str


class Company(BaseModel):
    company_name: str
    employees: int


class Account(BaseModel):
    id: int | str
    owner: Person | Company


class Success(BaseModel):
    status: Literal["success"]
    rows: int


class Failure(BaseModel):
    status: Literal["failure"]
    error_code: int


class JobRun(BaseModel):
    job: str = Field(description="The job's name")
    result: Success | Failure = Field(discriminator="status")


GROUPS = [
    Extraction(
        "Extract as JSON: ",
        {
            "I paid 42.5 with my card ending in 7731.": Purchase(
                amount=42.5, payment=Card(last_digits="7731")
            ),
            "He handed over 20 USD in cash.": Purchase(amount=20, payment=Cash(currency="USD")),
            "The bill of 15 was settled with voucher SPRING9.": Purchase(
                amount=15, payment=Voucher(code="SPRING9")
            ),
        },
    ),
    Extraction(
        "Extract the shapes: ",
        {
            "A rectangle 4 wide and 9 high, then a circle of radius 2.5.": Drawing(
                shapes=[
                    Rectangle(kind="rectangle", width=4, height=9),
                    Circle(kind="circle", radius=2.5),
                ]
            ),
            "Two circles, with radii 3 and 11.": Drawing(
                shapes=[Circle(kind="circle", radius=3), Circle(kind="circle", radius=11)]
            ),
            "One rectangle of height 6 and width 14.": Drawing(
                shapes=[Rectangle(kind="rectangle", width=14, height=6)]
            ),
        },
    ),
    Extraction(
        "",
        {
            "Account 5521 belongs to Nadia Karim.": Account(
                id=5521, owner=Person(first_name="Nadia", last_name="Karim")
            ),
            "Account AX-77 is held by the company Fernwood, which has 240 employees.": Account(
                id="AX-77", owner=Company(company_name="Fernwood", employees=240)
            ),
            "Globex, a firm of 18 people, opened account 903.": Account(
                id=903, owner=Company(company_name="Globex", employees=18)
            ),
        },
    ),
    Extraction(
        "Log line: ",
        {
            "The job backup failed with error code 28.": JobRun(
                job="backup", result=Failure(status="failure", error_code=28)
            ),
            "The job import finished and wrote 1840 rows.": JobRun(
                job="import", result=Success(status="success", rows=1840)
            ),
            "Error 503 stopped the job sync.": JobRun(
                job="sync", result=Failure(status="failure", error_code=503)
            ),
        },
    ),
]
