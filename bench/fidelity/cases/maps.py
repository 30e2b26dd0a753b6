"""Objects whose keys come from the text."""

from typing import Literal

from pydantic import BaseModel, Field

from .case import Extraction


class Inventory(BaseModel):
    stock: dict[str, int]


class ReportCard(BaseModel):
    student: str
    grades: dict[str, Literal["A", "B", "C", "D", "F"]]


class Service(BaseModel):
    port: int
    status: Literal["up", "down"]


class Cluster(BaseModel):
    services: dict[str, Service]


class Tournament(BaseModel):
    teams: dict[str, list[str]] = Field(description="The players of each team")


GROUPS = [
    Extraction(
        "Extract as JSON: ",
        {
            "We have 12 apples, 7 pears and 30 plums.": Inventory(
                stock={"apples": 12, "pears": 7, "plums": 30}
            ),
            "In stock: bolts 450, nuts 380.": Inventory(stock={"bolts": 450, "nuts": 380}),
            "The shed holds 3 rakes, 2 ladders and 14 pots.": Inventory(
                stock={"rakes": 3, "ladders": 2, "pots": 14}
            ),
        },
    ),
    Extraction(
        "Extract as JSON: ",
        {
            "Priya got an A in physics and a C in history.": ReportCard(
                student="Priya", grades={"physics": "A", "history": "C"}
            ),
            "Leon's grades: art B, music A, chemistry D.": ReportCard(
                student="Leon", grades={"art": "B", "music": "A", "chemistry": "D"}
            ),
            "In biology Hana earned a B, and in geography an F.": ReportCard(
                student="Hana", grades={"biology": "B", "geography": "F"}
            ),
        },
    ),
    Extraction(
        "Extract the details: ",
        {
            "nginx is up on port 443, and redis is down on port 6379.": Cluster(
                services={
                    "nginx": Service(port=443, status="up"),
                    "redis": Service(port=6379, status="down"),
                }
            ),
            "postgres (port 5433) is down.": Cluster(
                services={"postgres": Service(port=5433, status="down")}
            ),
            "Both kafka, on 9092, and grafana, on 3000, are up.": Cluster(
                services={
                    "kafka": Service(port=9092, status="up"),
                    "grafana": Service(port=3000, status="up"),
                }
            ),
        },
    ),
    Extraction(
        "",
        {
            "Ann and Raj play for Lions. Eli plays for Hawks.": Tournament(
                teams={"Lions": ["Ann", "Raj"], "Hawks": ["Eli"]}
            ),
            "Red: Omar, Tess. Blue: Ivo, Kai.": Tournament(
                teams={"Red": ["Omar", "Tess"], "Blue": ["Ivo", "Kai"]}
            ),
            "The only team, Comets, has Zoe, Max and Una.": Tournament(
                teams={"Comets": ["Zoe", "Max", "Una"]}
            ),
        },
    ),
]
