"""Models inside models, one model used twice, and a model that contains itself."""

from pydantic import BaseModel, Field

from .case import Extraction


class Address(BaseModel):
    street: str
    city: str
    postcode: str | None = None


class Customer(BaseModel):
    name: str
    address: Address


class Airport(BaseModel):
    city: str
    code: str = Field(pattern="^[A-Z]{3}$")


class Flight(BaseModel):
    number: str
    origin: Airport
    destination: Airport


class Employee(BaseModel):
    name: str
    role: str
    manager: "Employee | None" = None


class Director(BaseModel):
    name: str
    country: str


class Film(BaseModel):
    title: str
    year: int
    director: Director


class Screening(BaseModel):
    film: Film
    screen: int


def screening(screen: int, title: str, year: int, director: str, country: str) -> Screening:
    film = Film(title=title, year=year, director=Director(name=director, country=country))
    return Screening(film=film, screen=screen)


GROUPS = [
    Extraction(
        "Extract the customer: ",
        {
            "Lena Fox lives at 12 Mill Lane, York, YO1 7HH.": Customer(
                name="Lena Fox",
                address=Address(street="12 Mill Lane", city="York", postcode="YO1 7HH"),
            ),
            "Ship to 5 Oak Street in Denver, for Carl Webb.": Customer(
                name="Carl Webb", address=Address(street="5 Oak Street", city="Denver")
            ),
            "Aiko Mori, 80 King Road, Perth 6000.": Customer(
                name="Aiko Mori",
                address=Address(street="80 King Road", city="Perth", postcode="6000"),
            ),
        },
    ),
    Extraction(
        "",
        {
            "Flight LH441 goes from Houston (IAH) to Frankfurt (FRA).": Flight(
                number="LH441",
                origin=Airport(city="Houston", code="IAH"),
                destination=Airport(city="Frankfurt", code="FRA"),
            ),
            "We land in Oslo (OSL) on SK812 from London (LHR).": Flight(
                number="SK812",
                origin=Airport(city="London", code="LHR"),
                destination=Airport(city="Oslo", code="OSL"),
            ),
            "Lima LIM to Madrid MAD, flight IB6650.": Flight(
                number="IB6650",
                origin=Airport(city="Lima", code="LIM"),
                destination=Airport(city="Madrid", code="MAD"),
            ),
        },
    ),
    Extraction(
        "Extract as JSON: ",
        {
            "Joel, a tester, reports to Mara, a director.": Employee(
                name="Joel", role="tester", manager=Employee(name="Mara", role="director")
            ),
            "Greta is the founder and has no manager.": Employee(name="Greta", role="founder"),
            "The cook Ali is managed by the chef Bruno.": Employee(
                name="Ali", role="cook", manager=Employee(name="Bruno", role="chef")
            ),
        },
    ),
    Extraction(
        "Extract the details: ",
        {
            "Screen 2 shows Ran (1985), by Akira Kurosawa of Japan.": screening(
                2, "Ran", 1985, "Akira Kurosawa", "Japan"
            ),
            "Volver, made in 2006 by Spain's Pedro Almodovar, is on screen 5.": screening(
                5, "Volver", 2006, "Pedro Almodovar", "Spain"
            ),
            "On screen 9: Persona, 1966, directed by Ingmar Bergman (Sweden).": screening(
                9, "Persona", 1966, "Ingmar Bergman", "Sweden"
            ),
        },
    ),
]
