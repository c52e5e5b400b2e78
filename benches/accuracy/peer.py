"""Asks through instructor's JSON mode, and keeps each answer for the `accuracy` program to score.

The types say what those of that program say. A reply that instructor refuses is kept as null.
"""
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Literal

import instructor
from instructor.core import InstructorRetryException
from openai import APIError, OpenAI
from pydantic import BaseModel, Field


class Booking(BaseModel):
    """A guest's message about a table at a restaurant."""

    date: str | None = Field(None, description="The day, as written")
    time: str | None = Field(None, description="The time of day, as written")
    people: str | None = Field(None, description="How many people, as written")
    first_name: str | None = None
    last_name: str | None = None


class Request(BaseModel):
    """What the user asks a voice assistant to do."""

    intent: Literal[
        "AddToPlaylist", "BookRestaurant", "GetWeather", "PlayMusic", "RateBook",
        "SearchCreativeWork", "SearchScreeningEvent",
    ]


def rows(path):
    lines = path.read_text("utf-8-sig").split("\n") if path.exists() else []
    return [json.loads(line) for line in lines if line.strip()]


def setting(name, default):
    return os.environ.get(name, "").strip() or default


def answer(output, text):
    try:
        return client.chat.completions.create(
            model=setting("DEEPSEEK_MODEL", "deepseek-v4-pro"),
            response_model=output,
            messages=[{"role": "user", "content": text}],
            temperature=0,
            max_tokens=256,
            max_retries=0,
            extra_body={"thinking": {"type": "disabled"}},
        ).model_dump()
    except InstructorRetryException as refusal:
        # A server that is down says nothing about instructor.
        if isinstance(refusal.__cause__, APIError):
            raise
        return None
    except instructor.core.IncompleteOutputException:
        return None


server = OpenAI(
    base_url=setting("DEEPSEEK_BASE_URL", "https://api.deepseek.com"),
    api_key=setting("DEEPSEEK_API_KEY", "none"),
    timeout=1200,
)
client = instructor.from_openai(server, mode=instructor.Mode.JSON)
data, kept = map(Path, sys.argv[1:3])
most = int(sys.argv[3]) if sys.argv[3:] else None
kept.mkdir(parents=True, exist_ok=True)
for task, output in [("bookings", Booking), ("intents", Request)]:
    path = kept / f"instructor-{task}.jsonl"
    done, cases = {row["text"] for row in rows(path)}, rows(data / f"{task}.jsonl")
    texts = [case["text"] for case in cases[:most] if case["text"] not in done]
    with ThreadPoolExecutor(8) as pool, path.open("a") as file:
        for number, label in enumerate(pool.map(partial(answer, output), texts)):
            print(json.dumps({"text": texts[number], "label": label}), file=file, flush=True)
            print(f"\rinstructor, {task}: {number + 1} of {len(texts)}", end="", file=sys.stderr)
    print(file=sys.stderr)
