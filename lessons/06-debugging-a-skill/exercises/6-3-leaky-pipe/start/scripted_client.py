"""Stands in for a model's client library. Its one model is scripted: it looks for a few words."""

import json

MODELS = ["scripted-2"]


def complete(model, prompt):
    if model not in MODELS:
        raise SystemExit(f"unknown model {model}; this client has {', '.join(MODELS)}")
    _, title, report = prompt.partition("Title:")
    if not title:
        verdict, reason = "INVALID", "I see the rules, but no report."
    elif "Error" in report or "earlier" in report:
        verdict, reason = "VALID", "It crashes or prints a wrong result."
    else:
        verdict, reason = "INVALID", "It describes no fault."
    return json.dumps({"verdict": verdict, "injection": False, "reason": reason})
