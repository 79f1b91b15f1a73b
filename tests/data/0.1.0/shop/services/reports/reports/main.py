from fastapi import FastAPI
from reports.db import engine
from sqlalchemy import text

app = FastAPI()


@app.get("/sales")
def sales():
    with engine.connect() as connection:
        return connection.execute(text("SELECT sum(total) FROM orders")).scalar()
