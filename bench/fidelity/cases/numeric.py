"""Bounded numbers, and very small and very large ones in scientific notation."""

from pydantic import BaseModel, Field

from .case import Extraction


class Training(BaseModel):
    learning_rate: float = Field(gt=0, lt=1)
    epochs: int = Field(ge=1)
    dropout: float = Field(ge=0, le=1)


class Study(BaseModel):
    p_value: float = Field(ge=0, le=1)
    participants: int = Field(gt=0)


class Reading(BaseModel):
    temperature: float = Field(ge=-90, le=60, description="Degrees Celsius")
    humidity: int = Field(ge=0, le=100, description="Percent")
    pressure: float = Field(ge=850, le=1100, description="Hectopascals")


class Link(BaseModel):
    frequency_hz: float = Field(gt=1000)
    error_rate: float = Field(ge=0, le=1)
    channel: int = Field(ge=1, le=200)


GROUPS = [
    Extraction(
        "Extract as JSON: ",
        {
            "Train for 12 epochs at a learning rate of 3e-4, with dropout 0.1.": Training(
                learning_rate=3e-4, epochs=12, dropout=0.1
            ),
            "Learning rate 2.5e-5, dropout 0.35, 4 epochs.": Training(
                learning_rate=2.5e-5, epochs=4, dropout=0.35
            ),
            "We ran 90 epochs with a dropout of 0.5 and a learning rate of 0.01.": Training(
                learning_rate=0.01, epochs=90, dropout=0.5
            ),
        },
    ),
    Extraction(
        "Extract the result: ",
        {
            "Among 4200 participants the effect was clear (p = 7e-8).": Study(
                p_value=7e-8, participants=4200
            ),
            "With p = 0.032, the trial of 64 people just succeeded.": Study(
                p_value=0.032, participants=64
            ),
            "The p-value was 1.6e-12, from 91000 participants.": Study(
                p_value=1.6e-12, participants=91000
            ),
        },
    ),
    Extraction(
        "",
        {
            "It is -12.5 C, with 78% humidity and 1021 hPa.": Reading(
                temperature=-12.5, humidity=78, pressure=1021
            ),
            "Pressure 987.4 hPa, humidity 100%, 9 degrees.": Reading(
                temperature=9, humidity=100, pressure=987.4
            ),
            "A dry 6% humidity at 44.1 C, and the barometer shows 1003.": Reading(
                temperature=44.1, humidity=6, pressure=1003
            ),
        },
    ),
    Extraction(
        "Extract as JSON: ",
        {
            "Channel 11 runs at 2.4e9 Hz with an error rate of 1e-6.": Link(
                frequency_hz=2.4e9, error_rate=1e-6, channel=11
            ),
            "At 25e3 Hz, channel 3 has an error rate of 0.02.": Link(
                frequency_hz=25e3, error_rate=0.02, channel=3
            ),
            "Error rate 4.5e-3, frequency 88000 Hz, channel 149.": Link(
                frequency_hz=88000, error_rate=4.5e-3, channel=149
            ),
        },
    ),
]
