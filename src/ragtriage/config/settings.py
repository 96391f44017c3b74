"""The typed form of conf/. The YAML files hold the defaults and say what each key means."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import webencodings
from platformdirs import user_cache_path
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    PlainSerializer,
    ValidationError,
)

from ragtriage.base.errors import UserError
from ragtriage.base.messages import ByDoor, Message, Setting
from ragtriage.base.scrubbing import without_url_secrets


def _variable_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w{0,63}", name) or re.search(r"(?=\w*[a-z])[^\W_]{24}", name):
        raise ValueError(
            "give the name of the environment variable that holds the key, not the key"
        )
    return name


def _address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("give a URL that starts with http:// or https://")
    if parts.username or re.search(r"(?:key|token|secret)=", parts.query, re.I):
        where = ByDoor(
            "in the variable of api_key_env", app=("under ", Setting("judge.api_key_env"))
        )
        raise ValueError(Message("a URL is saved with the run: put its key ", where))
    return url


def _folder_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w .+=-]*", name):
        raise ValueError("use letters, digits, dots and dashes: it names one folder")
    return name


def _encoding(label: str) -> str:
    if (found := webencodings.lookup(label)) is None or found.name in _NOT_OF_FILES:
        raise ValueError("give the name of an encoding, such as utf-8, windows-1252 or gbk")
    return label


def _rule_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,59}", name):
        raise ValueError("name a rule with up to 60 ASCII letters, digits, dashes and underscores")
    return name


def _rule_text(text: object) -> str:
    if not isinstance(text, str) or not 0 < len(text.strip()) <= _LONGEST_RULE:
        raise ValueError(f"a rule is a text in plain words, of up to {_LONGEST_RULE:,} characters")
    return " ".join(text.split())


def _extra_body(fields: object) -> object:
    if isinstance(fields, dict) and fields.keys() & {"model", "messages", "stream"}:
        raise ValueError("it cannot set model, messages or stream")
    return _without_keys(fields)


def _without_keys(fields: object) -> object:
    if re.search(r"'[\w-]*(?:api.?key|secret|password|authorization)': ", repr(fields), re.I):
        raise ValueError("it is saved with the run, so it cannot hold a key")
    return {} if fields is None else fields


_NOT_OF_FILES = ("replacement", "x-user-defined")
_LONGEST_RULE = 2000
RuleName = Annotated[str, AfterValidator(_rule_name)]
RuleText = Annotated[str, BeforeValidator(_rule_text)]
KeyVariable = Annotated[str, AfterValidator(_variable_name)]
HeaderName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")]
_STORED_WITHOUT_KEYS = PlainSerializer(without_url_secrets, when_used="json")
Url = Annotated[str, AfterValidator(_address), _STORED_WITHOUT_KEYS]
Names = Annotated[list[str], BeforeValidator(lambda one: one if isinstance(one, list) else [one])]
Moment = Annotated[
    str | None, BeforeValidator(lambda one: one and str(one))
]  # YAML reads a date as one
Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1)]
Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
_NOT_SHAPING: dict[str, Any] = {
    **dict.fromkeys(("concurrency", "requests_per_minute", "tokens_per_minute", "timeout"), True),
    **dict.fromkeys(("price", "batch", "api_key_env"), True),
    "embedding": {"api_key_env"},
}


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )


class Dataset(Section):
    name: Literal["starter", "strategyqa", "file", "documents"]
    path: str | None
    encoding: Annotated[str, AfterValidator(_encoding)] = "utf-8"
    columns: dict[str, str | list[str] | None] = {}
    ignore: Names = []
    rows: Names = []
    sheet: str | None = None
    header_row: Annotated[int, Field(ge=1, le=10_000)] | None = None
    sample: Count | None = None
    since: Moment = None
    until: Moment = None
    skip_bad_rows: bool = False
    questions: Count | None = None
    seed: int = 0
    reword: bool = False
    writer: Annotated[str, _STORED_WITHOUT_KEYS] | None = None
    url: Url | None = None
    sha256: str | None = None

    @property
    def changes_the_rows(self) -> bool:
        """Whether even frozen samples must be read anew."""
        return any([*self.columns.values(), self.ignore, self.sample, self.since, self.until])


class Endpoint(Section):
    """How to reach an OpenAI-compatible server."""

    model: str | None = None
    base_url: Url | None = None
    api_key_env: KeyVariable | None = None
    temperature: NonNegative | None = None
    concurrency: Annotated[int, Field(ge=1, le=512)] = 1
    requests_per_minute: Positive | None = None
    timeout: Positive | None = None
    max_tokens: Count = 1024
    tokens_per_minute: Positive | None = None
    reasoning_effort: Annotated[str, Field(pattern=r"^[a-z]+$")] | None = None
    extra_body: Annotated[dict[str, JsonValue], BeforeValidator(_extra_body)] = {}

    def shaping(self) -> dict[str, Any]:
        """The settings that can change what the endpoint says, not how fast or at what price."""
        return self.model_dump(exclude=_NOT_SHAPING, exclude_defaults=True)


class Generator(Endpoint):
    name: Literal["none", "python", "http", "openai"]
    top_k: Count | None = None
    deps: list[str] = []
    version: str | None = None
    function: str | None = None
    url: Url | None = None
    params: Annotated[dict[str, JsonValue], BeforeValidator(_without_keys)] = {}
    headers: dict[HeaderName, KeyVariable] = {}
    question_field: str | None = None
    history_field: str | None = "history"
    answer_field: str | None = None
    contexts_field: str | None = None

    def shaping(self) -> dict[str, Any]:
        """An endpoint's question is under "question" unless another field is named."""
        found = super().shaping()
        if self.name == "http" and self.question_field == "question":
            del found["question_field"]
        return found


class Embedding(Section):
    model: str = "local"
    base_url: Url | None = None
    api_key_env: KeyVariable | None = None


class Price(Section):
    input: NonNegative | None = None
    output: NonNegative | None = None

    def of(self, prompt_tokens: float, completion_tokens: float) -> float | None:
        if self.input is None or self.output is None:
            return None
        return (prompt_tokens * self.input + completion_tokens * self.output) / 1e6


class BatchSettings(Section):
    dir: str | None = None
    submit: bool = False

    @property
    def is_used(self) -> bool:
        return bool(self.dir or self.submit)

    @property
    def folder(self) -> Path | None:
        return _in_the_project(self.dir) if self.dir else None


class JudgeSettings(Endpoint):
    name: str
    replicate: int = 0
    context_tokens: Annotated[int, Field(ge=1024)] = 4096
    price: Price = Price()
    embedding: Embedding = Embedding()
    batch: BatchSettings = BatchSettings()
    profile: str | None = None
    share: Share = 1
    sample: Annotated[int, Field(ge=0)] = 0

    def capped(self) -> JudgeSettings:
        """With replies kept to a third of the context: some servers need prompt and cap to fit."""
        return self.model_copy(
            update={"max_tokens": min(self.max_tokens, self.context_tokens // 3)}
        )


class Scoring(Section):
    tau: Share
    k: Count
    factual_mode: Literal["recall", "precision", "f1"]
    weights: dict[str, NonNegative]


class Diagnosis(Section):
    low: Share
    high: Share


class Engine(Section):
    name: Literal["inline", "dask"]
    address: str | None = None
    workers: Count | None = None
    partition: Count = 100


class Ragas(Section):
    metrics: list[str]


class Calibration(Section):
    metrics: list[str]
    judges: list[Annotated[str, _STORED_WITHOUT_KEYS]]


class Report(Section):
    slice_by: list[str]


class Stats(Section):
    seed: Annotated[int, Field(ge=0)]
    resamples: Annotated[int, Field(ge=100, le=100_000)]


class CacheSettings(Section):
    dir: str | None

    @property
    def folder(self) -> Path:
        return _in_the_project(self.dir) if self.dir else default_cache()


class RunSettings(Section):
    name: Annotated[str, AfterValidator(_folder_name)] | None


class Settings(Section):
    """Stored runs are read through this too, so a key added in a later release needs a default."""

    dataset: Dataset
    generator: Generator
    judge: JudgeSettings
    ragas: Ragas
    engine: Engine
    metrics: Annotated[list[str], Field(min_length=1)]
    rules: dict[RuleName, RuleText] = {}
    scoring: Scoring
    diagnosis: Diagnosis
    calibration: Calibration
    stats: Stats
    report: Report
    cache: CacheSettings
    run: RunSettings

    def as_written(self) -> dict[str, Any]:
        """As a run stores them: without any key that a URL held."""
        return self.model_dump(mode="json", exclude_unset=True)


def validated(values: Any) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        # Neither the value nor the original error is shown: the value may be a key.
        first = error.errors()[0]
        key = ".".join(str(part) for part in first["loc"] if part != "[key]")
        why = first.get("ctx", {}).get("error") if first["type"] == "value_error" else None
        raise UserError(Setting(key), ": ", why or first["msg"], ".") from None


def _in_the_project(folder: str) -> Path:
    """A queued experiment runs in a copy, and shares the folders of the original, at DVC_ROOT."""
    return (Path(os.environ.get("DVC_ROOT", ".")) / Path(folder).expanduser()).resolve()


def default_cache() -> Path:
    return user_cache_path("ragtriage")
