"""A small bookshop API. Run by itself, it prints the address of its spec and serves until it is stopped."""

import socket
from typing import Annotated, Literal

import uvicorn
from fastapi import Depends, FastAPI, HTTPException, Query
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel, Field

Genre = Literal["fiction", "history", "science"]


class Book(BaseModel):
    id: int
    title: str
    genre: Genre


class Order(BaseModel):
    book_id: int = Field(description="The id of a book, as `list_books` gives it.")
    copies: int = Field(ge=1, le=10)
    customer: str


BOOKS = [Book(id=1, title="Tide Tables", genre="science"), Book(id=2, title="The Salt Road", genre="history")]


def signed_in(credentials: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]) -> None:
    if credentials.credentials != "demo-token":
        raise HTTPException(401, "Unknown token")


app = FastAPI(
    title="Bookshop", dependencies=[Depends(signed_in)], generate_unique_id_function=lambda route: route.name
)


@app.get("/books")
def list_books(
    genre: Annotated[Genre | None, Query(description="Only books of this genre.")] = None,
) -> list[Book]:
    """Lists the books in stock."""
    return [book for book in BOOKS if genre in (None, book.genre)]


@app.post("/orders", status_code=201)
def create_order(order: Order) -> Order:
    """Orders copies of a book for a customer."""
    if all(book.id != order.book_id for book in BOOKS):
        raise HTTPException(404, "No such book")
    return order


def serve(app: FastAPI) -> None:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        print(f"http://127.0.0.1:{listener.getsockname()[1]}/openapi.json", flush=True)
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


if __name__ == "__main__":
    serve(app)
