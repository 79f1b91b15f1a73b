FROM python:3.12-slim
WORKDIR /app
COPY . .
RUN pip install -r requirements.txt
CMD ["uvicorn", "reports.main:app", "--host", "0.0.0.0", "--workers", "2"]
