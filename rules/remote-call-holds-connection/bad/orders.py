import os

import requests
from sqlalchemy import create_engine, text

engine = create_engine(os.environ["DATABASE_URL"])

with engine.begin() as connection:
    connection.execute(text("UPDATE orders SET paid = true"))
    requests.post("https://payments.example.com/charge", timeout=5)
