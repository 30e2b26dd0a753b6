"""Enums, literals and booleans, where the model must know the options before it chooses."""

from enum import Enum
from typing import Literal

from pydantic import BaseModel, Field

from .case import Extraction


class Sentiment(str, Enum):
    POSITIVE = "positive"
    NEUTRAL = "neutral"
    NEGATIVE = "negative"


class Review(BaseModel):
    product: str
    sentiment: Sentiment
    stars: int = Field(ge=1, le=5)


class Ticket(BaseModel):
    """A request to customer support."""

    customer: str
    topic: Literal["billing", "delivery", "login"]
    priority: Literal["low", "high"]


class Topping(str, Enum):
    HAM = "ham"
    MUSHROOM = "mushroom"
    OLIVE = "olive"
    ONION = "onion"


class Pizza(BaseModel):
    size: Literal["S", "M", "L"]
    toppings: list[Topping]
    delivery: bool


class Species(str, Enum):
    DOG = "dog"
    CAT = "cat"
    BIRD = "bird"


class Pet(BaseModel):
    name: str
    species: Species
    sex: Literal["male", "female"] | None = None
    vaccinated: bool


GROUPS = [
    Extraction(
        "Review: ",
        {
            "This kettle leaks and I regret it. 1 star.": Review(
                product="kettle", sentiment=Sentiment.NEGATIVE, stars=1
            ),
            "Five stars, I adore this blender!": Review(
                product="blender", sentiment=Sentiment.POSITIVE, stars=5
            ),
            "The toaster is neither good nor bad. 3 stars.": Review(
                product="toaster", sentiment=Sentiment.NEUTRAL, stars=3
            ),
        },
    ),
    Extraction(
        "Classify this ticket: ",
        {
            "From Dana: I was charged twice. This is urgent!": Ticket(
                customer="Dana", topic="billing", priority="high"
            ),
            "From Piet: my parcel has not arrived, but there is no hurry.": Ticket(
                customer="Piet", topic="delivery", priority="low"
            ),
            "From Amir: my password is rejected and I need access right now.": Ticket(
                customer="Amir", topic="login", priority="high"
            ),
        },
    ),
    Extraction(
        "Extract the order: ",
        {
            "A large pizza with ham and olives, delivered please.": Pizza(
                size="L", toppings=[Topping.HAM, Topping.OLIVE], delivery=True
            ),
            "One small mushroom pizza. No delivery, I will collect it.": Pizza(
                size="S", toppings=[Topping.MUSHROOM], delivery=False
            ),
            "Deliver a medium with onions and mushrooms.": Pizza(
                size="M", toppings=[Topping.ONION, Topping.MUSHROOM], delivery=True
            ),
        },
    ),
    Extraction(
        "",
        {
            "Rex is a male terrier, fully vaccinated.": Pet(
                name="Rex", species=Species.DOG, sex="male", vaccinated=True
            ),
            "Our kitten Luna has not had her vaccinations.": Pet(
                name="Luna", species=Species.CAT, sex="female", vaccinated=False
            ),
            "Kiwi, a parrot, is vaccinated.": Pet(
                name="Kiwi", species=Species.BIRD, vaccinated=True
            ),
        },
    ),
]
