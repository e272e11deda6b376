"""An ordinary API, whose OpenAPI document FastAPI generates."""

from typing import Annotated

from fastapi import FastAPI, Form, HTTPException, Query, UploadFile
from pydantic import BaseModel

from serve import serve_app


class Shelf(BaseModel):
    name: str
    note: str | None = None
    shelves: list["Shelf"] = []


app = FastAPI()
shelves: dict[str, Shelf] = {}


@app.post("/shelves/", status_code=201)
def add_shelf(shelf: Shelf) -> Shelf:
    shelves[shelf.name] = shelf
    return shelf


@app.get("/shelves/", operation_id="find_shelves")
def find_shelves(name: Annotated[list[str], Query()], limit: int | None = None) -> list[str]:
    return [it for it in name if it in shelves][:limit]


@app.get("/shelves/{name:path}", operation_id="read_shelf")
def read_shelf(name: str) -> Shelf:
    if name not in shelves:
        raise HTTPException(404, "No such shelf")
    return shelves[name]


@app.delete("/shelves/{name:path}", operation_id="remove_shelf", status_code=204)
def remove_shelf(name: str) -> None:
    del shelves[name]


@app.post("/covers", operation_id="upload_cover")
async def upload_cover(
    cover: UploadFile, pages: list[UploadFile], tags: Annotated[list[str], Form()]
) -> dict[str, object]:
    files = [[it.filename, it.content_type, (await it.read()).hex()] for it in [cover, *pages]]
    return {"files": files, "tags": tags}


serve_app(lambda _: app)
