"""The browser's runner, in this Python."""

import json
import sys

import runner


def _package():
    return {n: m for n, m in sys.modules.items() if n.split(".")[0] == "sparsepc"}


def messages(code, **loops):
    """Run a cell with these loops, by module, and return all that it sends the page."""
    sources = [{"name": "the loop", "module": m, "code": c} for m, c in loops.items()]
    sources.append({"name": "the cell", "code": code})
    before, sent = _package(), []
    try:
        runner.run(json.dumps(sources), sent.append)
    finally:  # the runner imports the package afresh, and other tests hold the old one
        for name in _package():
            del sys.modules[name]
        sys.modules.update(before)
    return [json.loads(message) for message in sent]


def joined(sent, key="text"):
    return "".join(message.get(key, "") for message in sent)


def panels(sent):
    return [panel for message in sent for panel in message.get("panels", [])]
