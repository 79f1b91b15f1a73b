"""The least that a webhook on this stack can do: read the review, and allow it."""

import orjson
from fastapi import FastAPI, Request, Response

app = FastAPI()


@app.post("/validate")
async def allow(request: Request) -> Response:
    uid = orjson.loads(await request.body())["request"]["uid"]
    review = {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview"}
    body = orjson.dumps(review | {"response": {"uid": uid, "allowed": True}})
    return Response(body, media_type="application/json")
