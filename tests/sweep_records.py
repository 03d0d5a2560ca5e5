"""Reads a sweep's file without the product's help."""

import json


def records(path):
    """By index, which must count up from 0 with no gap and no repeat."""
    found = sorted(map(json.loads, path.read_bytes().splitlines()), key=lambda record: record["index"])
    assert [record["index"] for record in found] == list(range(len(found)))
    return found


def answers(found):
    return [
        (record["source"], record.get("checks"), record.get("error"))
        + tuple((entry["quantity"], entry["lower"], entry["upper"]) for entry in record.get("results", ()))
        for record in found
    ]
