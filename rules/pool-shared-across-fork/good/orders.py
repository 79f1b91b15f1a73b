import os

from celery import Celery
from sqlalchemy import MetaData, create_engine, text

app = Celery("orders")
engine = create_engine(os.environ["DATABASE_URL"])
tables = MetaData()
tables.reflect(engine)
engine.dispose()


@app.task
def pay():
    with engine.begin() as connection:
        connection.execute(text("UPDATE orders SET paid = true"))
