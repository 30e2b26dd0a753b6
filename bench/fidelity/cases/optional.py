"""Optional and nullable fields, which the texts state out of order or not at all."""

from pydantic import BaseModel, Field

from .case import Extraction


class Book(BaseModel):
    isbn: str | None = None
    year: int | None = None
    pages: int | None = None
    author: str | None = None
    title: str | None = None


class Car(BaseModel):
    make: str
    colour: str | None = None
    mileage: int | None = None
    year: int | None = None
    model: str | None = None


class Patient(BaseModel):
    name: str = Field(description="Full name")
    age: int | None = Field(description="Age in years, if stated")
    allergy: str | None = Field(description="What the patient is allergic to, if anything")
    weight_kg: float | None = None


class JobPosting(BaseModel):
    """An advertisement for a job."""

    title: str
    company: str | None
    salary: int | None = Field(default=None, description="Yearly pay")
    remote: bool | None = None
    city: str | None = None


GROUPS = [
    Extraction(
        "Extract as JSON: ",
        {
            "Dune, by Frank Herbert, came out in 1965 and has 412 pages.": Book(
                title="Dune", author="Frank Herbert", year=1965, pages=412
            ),
            "I am reading Beloved by Toni Morrison.": Book(title="Beloved", author="Toni Morrison"),
            "Solaris (1961), ISBN 0156027607, is by Stanislaw Lem.": Book(
                title="Solaris", author="Stanislaw Lem", year=1961, isbn="0156027607"
            ),
        },
    ),
    Extraction(
        "Extract the car: ",
        {
            "For sale: Honda Civic, 2014, 88000 miles, red.": Car(
                make="Honda", model="Civic", year=2014, mileage=88000, colour="red"
            ),
            "She drives a green Volvo.": Car(make="Volvo", colour="green"),
            "A 2009 Ford Focus with 131500 miles on the clock.": Car(
                make="Ford", model="Focus", year=2009, mileage=131500
            ),
        },
    ),
    Extraction(
        "",
        {
            "Rosa Diaz, 67, weighs 58.5 kg and is allergic to penicillin.": Patient(
                name="Rosa Diaz", age=67, allergy="penicillin", weight_kg=58.5
            ),
            "Tom Becker came in today. He is 29.": Patient(name="Tom Becker", age=29, allergy=None),
            "Latex gives the patient, Mei Lin, an allergic rash.": Patient(
                name="Mei Lin", age=None, allergy="latex"
            ),
        },
    ),
    Extraction(
        "Extract the details: ",
        {
            "Brightway seeks a data analyst in Dublin for 52000 a year. Not remote.": JobPosting(
                title="data analyst", company="Brightway", city="Dublin", salary=52000, remote=False
            ),
            "Wanted: translator, fully remote.": JobPosting(
                title="translator", company=None, remote=True
            ),
            "In Porto, Azulo needs a welder.": JobPosting(
                title="welder", company="Azulo", city="Porto"
            ),
        },
    ),
]
