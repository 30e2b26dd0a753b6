"""Lists, mostly with a required value after them."""

from pydantic import BaseModel, Field

from .case import Extraction


class Line(BaseModel):
    item: str
    price: float


class Receipt(BaseModel):
    lines: list[Line]
    total: float


class Donations(BaseModel):
    amounts: list[int]
    total: int


class Recipe(BaseModel):
    dish: str
    ingredients: list[str] = Field(min_length=1)
    minutes: int = Field(description="Cooking time")


class Scorer(BaseModel):
    name: str
    goals: int


class Match(BaseModel):
    scorers: list[Scorer] = Field(description="Everyone who scored")
    total_goals: int


GROUPS = [
    Extraction(
        "Extract the receipt: ",
        {
            "Coffee 3.5, bagel 2.25. Total 5.75.": Receipt(
                lines=[Line(item="coffee", price=3.5), Line(item="bagel", price=2.25)], total=5.75
            ),
            "We paid 131 in all: 89 for boots and 42 for gloves.": Receipt(
                lines=[Line(item="boots", price=89), Line(item="gloves", price=42)], total=131
            ),
            "Soup 6, salad 8, tea 2, total 16.": Receipt(
                lines=[
                    Line(item="soup", price=6),
                    Line(item="salad", price=8),
                    Line(item="tea", price=2),
                ],
                total=16,
            ),
        },
    ),
    Extraction(
        "Extract as JSON: ",
        {
            "Gifts of 250, 40 and 1200 came in, 1490 in total.": Donations(
                amounts=[250, 40, 1200], total=1490
            ),
            "We raised 985: first 600, then 385.": Donations(amounts=[600, 385], total=985),
            "Donations: 15, 75, 20, 310. Sum: 420.": Donations(
                amounts=[15, 75, 20, 310], total=420
            ),
        },
    ),
    Extraction(
        "",
        {
            "Pancakes take 20 minutes and need flour, eggs and milk.": Recipe(
                dish="pancakes", ingredients=["flour", "eggs", "milk"], minutes=20
            ),
            "With lentils and onions, you can make dal in 35 minutes.": Recipe(
                dish="dal", ingredients=["lentils", "onions"], minutes=35
            ),
            "Pesto: basil, garlic, oil, parmesan. 5 minutes.": Recipe(
                dish="pesto", ingredients=["basil", "garlic", "oil", "parmesan"], minutes=5
            ),
        },
    ),
    Extraction(
        "Extract the details: ",
        {
            "Silva scored 2 and Okafor 1, making 3 goals.": Match(
                scorers=[Scorer(name="Silva", goals=2), Scorer(name="Okafor", goals=1)],
                total_goals=3,
            ),
            "All 4 goals were by Haas.": Match(
                scorers=[Scorer(name="Haas", goals=4)], total_goals=4
            ),
            "Of the 7 goals, Mori got 5 and Dunn got 2.": Match(
                scorers=[Scorer(name="Mori", goals=5), Scorer(name="Dunn", goals=2)], total_goals=7
            ),
        },
    ),
]
