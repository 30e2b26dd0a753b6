"""Requests for one call of one of two tools."""

from datetime import date
from typing import Literal

from pydantic import BaseModel, Field

from .case import Calls


class GetWeather(BaseModel):
    """Get the weather in a city."""

    city: str
    unit: Literal["celsius", "fahrenheit"] | None = None


class GetTime(BaseModel):
    """Get the local time in a city."""

    city: str


class Transfer(BaseModel):
    """Send money to an account."""

    account: str
    amount: float = Field(gt=0)
    note: str | None = None


class GetBalance(BaseModel):
    """Look up the balance of an account."""

    account: str


class CreateEvent(BaseModel):
    """Add an event to the calendar."""

    title: str
    day: date
    guests: list[str] | None = None


class DeleteEvent(BaseModel):
    """Remove an event from the calendar."""

    event_id: int


class SearchProducts(BaseModel):
    """Search the shop."""

    query: str
    max_price: float | None = None
    colour: str | None = None


class TrackOrder(BaseModel):
    """Find where an order is."""

    order_id: str


class SetLight(BaseModel):
    """Set the brightness of a room's light."""

    room: str
    brightness: int = Field(ge=0, le=100, description="Percent")


class SetThermostat(BaseModel):
    """Set the heating."""

    degrees: float = Field(ge=5, le=30)


class ConvertCurrency(BaseModel):
    """Convert an amount between currencies."""

    amount: float
    source: str = Field(description="The code of the currency to convert from")
    target: str = Field(description="The code of the currency to convert to")


class GetStockPrice(BaseModel):
    """Get the price of a share."""

    ticker: str


class StartTraining(BaseModel):
    """Train a model."""

    model: str
    learning_rate: float = Field(gt=0, lt=1)
    epochs: int | None = None


class SetEnvironment(BaseModel):
    """Set environment variables."""

    variables: dict[str, str]


class SendEmail(BaseModel):
    """Send an email."""

    to: list[str]
    subject: str
    urgent: bool | None = None


class AddContact(BaseModel):
    """Save a contact."""

    phone: str | None = None
    email: str | None = None
    name: str


GROUPS = [
    Calls(
        [GetWeather, GetTime],
        {
            "How warm is it in Cairo, in fahrenheit?": GetWeather(city="Cairo", unit="fahrenheit"),
            "What time is it in Seoul?": GetTime(city="Seoul"),
            "Is it raining in Bergen?": GetWeather(city="Bergen"),
        },
    ),
    Calls(
        [Transfer, GetBalance],
        {
            "Send 8400 to account FR2209.": Transfer(account="FR2209", amount=8400),
            "How much is in account NL731?": GetBalance(account="NL731"),
            "With the note 'rent', pay 650.5 to GB118.": Transfer(
                account="GB118", amount=650.5, note="rent"
            ),
        },
    ),
    Calls(
        [CreateEvent, DeleteEvent],
        {
            "Put 'Dentist' in my calendar for 6 October 2025.": CreateEvent(
                title="Dentist", day=date(2025, 10, 6)
            ),
            "Cancel event 4417.": DeleteEvent(event_id=4417),
            "Invite Kim and Jon to 'Picnic' on 2026-07-12.": CreateEvent(
                title="Picnic", day=date(2026, 7, 12), guests=["Kim", "Jon"]
            ),
        },
    ),
    Calls(
        [SearchProducts, TrackOrder],
        {
            "Find sandals under 45 dollars.": SearchProducts(query="sandals", max_price=45),
            "Where is my order B-99120?": TrackOrder(order_id="B-99120"),
            "Search for 'umbrella', in yellow, for at most 20.": SearchProducts(
                query="umbrella", colour="yellow", max_price=20
            ),
        },
    ),
    Calls(
        [SetLight, SetThermostat],
        {
            "Dim the kitchen light to 35%.": SetLight(room="kitchen", brightness=35),
            "Set the heating to 19.5 degrees.": SetThermostat(degrees=19.5),
            "Full brightness in the garage, please.": SetLight(room="garage", brightness=100),
        },
    ),
    Calls(
        [ConvertCurrency, GetStockPrice],
        {
            "Convert 320 EUR to JPY.": ConvertCurrency(amount=320, source="EUR", target="JPY"),
            "What is NVDA trading at?": GetStockPrice(ticker="NVDA"),
            "How many CHF do I get for 75.2 GBP?": ConvertCurrency(
                amount=75.2, source="GBP", target="CHF"
            ),
        },
    ),
    Calls(
        [StartTraining, SetEnvironment],
        {
            "Train resnet50 for 30 epochs at a learning rate of 1e-3.": StartTraining(
                model="resnet50", learning_rate=1e-3, epochs=30
            ),
            "Set the variables LANG to fr and MODE to debug.": SetEnvironment(
                variables={"LANG": "fr", "MODE": "debug"}
            ),
            "Start training bert with learning rate 5e-6.": StartTraining(
                model="bert", learning_rate=5e-6
            ),
        },
    ),
    Calls(
        [SendEmail, AddContact],
        {
            "Email liv@example.com with the subject 'Budget'. It is urgent.": SendEmail(
                to=["liv@example.com"], subject="Budget", urgent=True
            ),
            "Save Noor Aziz, phone 555-0188, to my contacts.": AddContact(
                name="Noor Aziz", phone="555-0188"
            ),
            "Send 'Minutes' to al@example.org and bea@example.org.": SendEmail(
                to=["al@example.org", "bea@example.org"], subject="Minutes"
            ),
        },
    ),
]
