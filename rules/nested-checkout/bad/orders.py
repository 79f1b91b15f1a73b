import os

from fastapi import FastAPI
from sqlalchemy import create_engine, text

app = FastAPI()
engine = create_engine(os.environ["DATABASE_URL"])


@app.post("/pay")
def pay():
    with engine.begin() as connection:
        connection.execute(text("UPDATE orders SET paid = true"))
        with engine.begin() as audit:
            audit.execute(text("INSERT INTO audit VALUES ('paid')"))
