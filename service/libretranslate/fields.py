"""A request's fields, from JSON, a query string, a urlencoded form or a multipart one."""

import re
from collections.abc import Iterable
from typing import Annotated, NamedTuple, TypeVar
from urllib.parse import unquote_to_bytes

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from pydantic import ConfigDict, InstanceOf, ValidationError, WithJsonSchema, field_validator, model_validator
from pydantic.json_schema import JsonSchemaValue

from models.errors import InvalidInput
from service.context import context_of
from service.http.schema import Many, Schema, parse_body
from service.text.job import Format
from service.text.offload import compute

JSON, URLENCODED, MULTIPART = "application/json", "application/x-www-form-urlencoded", "multipart/form-data"
_MOST_FIELDS = 100
_WHOLE_ESCAPES = re.compile(rb".{1,65536}[^%]*", re.DOTALL)

Read = TypeVar("Read", bound="Fields")


class Fields(Schema):
    """Clients send `null` or `""` for a field that they mean to leave out, and send fields of their own."""

    model_config = ConfigDict(extra="ignore")

    api_key: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, content: object) -> dict[str, object]:
        if not isinstance(content, dict):
            raise InvalidInput("Invalid JSON format")
        present = {name: content[name] for name in cls.model_fields if content.get(name) not in (None, "", [])}
        for name, field in cls.model_fields.items():
            if field.is_required() and name not in present:
                raise InvalidInput(f"Invalid request: missing {name} parameter")
        return present


class TextFields(Fields):
    q: str | Many[str]
    """A text or, in JSON, a list of texts."""

    @field_validator("q", mode="before")
    @classmethod
    def _only_texts(cls, q: object) -> object:
        if not all(isinstance(text, str) for text in (q if isinstance(q, list) else [q])):
            raise InvalidInput("Invalid request: q parameter must be a string or a list of strings")
        return q

    @property
    def texts(self) -> list[str]:
        return [self.q] if isinstance(self.q, str) else self.q


class TranslateFields(TextFields):
    model_config = ConfigDict(json_schema_extra={"examples": [{"q": "Hello!", "source": "auto", "target": "fr"}]})

    source: str
    """A code from /languages, or `auto`."""
    target: str
    format: Format = "text"
    alternatives: int = 0
    """How many translations to return beyond the best one."""

    @field_validator("format", mode="before")
    @classmethod
    def _known_format(cls, format: object) -> object:
        if format not in ("text", "html"):
            raise InvalidInput(f"{format} format is not supported")
        return format

    @field_validator("alternatives", mode="before")
    @classmethod
    def _count(cls, count: object) -> int:
        try:
            return max(0, int(str(count)))
        except ValueError:
            raise InvalidInput("Invalid request: alternatives parameter is not a number") from None


class Upload(NamedTuple):
    name: str
    content: bytes


class FileFields(Fields):
    file: Annotated[InstanceOf[Upload], WithJsonSchema({"type": "string", "format": "binary"})]
    source: str
    """A code from /languages, or `auto`."""
    target: str

    @field_validator("file", mode="before")
    @classmethod
    def _named_upload(cls, file: object) -> Upload:
        if not (isinstance(file, Upload) and file.name):
            raise InvalidInput("Invalid request: file parameter must be a multipart upload with a file name")
        return file


async def admit(schema: type[Read], request: Request) -> Read:
    """Read the fields, and then check the key, which is one of them."""
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type == JSON or media_type.endswith("+json"):
        fields = await parse_body(schema, await request.body())
    else:
        pairs = [*_decode(request.scope["query_string"]), *await _form(media_type, request)]
        try:
            fields = schema.model_validate(dict(reversed(pairs)))  # of a repeated field, the first value counts
        except ValidationError as error:
            raise RequestValidationError(error.errors(include_input=False)) from None
    await context_of(request).access.admit(fields.api_key, request)
    return fields


def documented(schema: type[Fields], *media_types: str) -> JsonSchemaValue:
    """For OpenAPI, which cannot see a body that `admit` reads."""
    content = {media_type: {"schema": schema.model_json_schema()} for media_type in media_types}
    return {"requestBody": {"required": True, "content": content}}


async def _form(media_type: str, request: Request) -> Iterable[tuple[str, object]]:
    if media_type == URLENCODED:  # Starlette would read the unescaped UTF-8 of `curl -d q=été` as Latin-1
        body = await request.body()
        return await compute(len(body), _decode, body)
    largest = context_of(request).settings.limits.max_body_bytes
    async with request.form(max_files=1, max_fields=_MOST_FIELDS, max_part_size=largest) as form:
        return [
            (name, value if isinstance(value, str) else Upload(value.filename or "", await value.read()))
            for name, value in form.multi_items()
        ]


def _decode(encoded: bytes) -> list[tuple[str, str]]:
    if encoded.count(b"&") >= _MOST_FIELDS:
        raise InvalidInput(f"Invalid request: more than {_MOST_FIELDS} fields; write & in a text as %26")
    fields = (field.partition(b"=") for field in encoded.replace(b"+", b" ").split(b"&"))
    return [(_unescape(name), _unescape(value)) for name, _, value in fields]


def _unescape(escaped: bytes) -> str:
    """By slices: `parse_qsl` takes up to 80 times a body's size in memory, and this runs before the key is known."""
    try:
        return b"".join(unquote_to_bytes(part[0]) for part in _WHOLE_ESCAPES.finditer(escaped)).decode()
    except UnicodeDecodeError:
        raise InvalidInput("Invalid request: the fields are not UTF-8 text") from None
