"""Why a render failed, in terms of the file that the reader has."""

import re
from textwrap import indent

from .cell_errors import CellError
from .saved import Source

OPTION = re.compile(r"(?<![\w'\"-])--([a-z][a-z-]*)")
NO_FILE = "There is no file called {words} beside the report."
# What Quarto or Typst prints, and what to say instead. The group `line` is a line of
# the source, where `words` or a `cited` name are otherwise sought.
SENTENCES = {
    r"YAMLException: (?P<why>.*) \((.*, )?(?P<line>\d+):\d+\)": (
        "The settings cannot be read ({why}); check the indents, quotes and colons "
        "here and just above."
    ),
    r"\(lines? (?P<line>\d+)[^)]*\) (?P<why>.*must instead.*)": "{why}.",
    r"Validation of YAML(?s:.*?)\(lines? (?P<line>\d+)": (
        "Quarto does not accept a setting here or just above; check its spelling."
    ),
    r"(not found \(searched at|could not find file) (?P<words>.*)[).]\n": NO_FILE,
    r"File (?P<words>.*) not found in resource path": NO_FILE,
    r"error: failed to load file \(access denied\)(?s:.*?)\"(?P<words>.*?)\"": (
        "The PDF cannot use {words}; copy it into the report's folder."
    ),
    r"error: (key `|label `<)(?P<cited>.*?)>?` does not exist": (
        "@{cited} is not in the bibliography; to print it as text, write \\@{cited}."
    ),
    r"cannot reference heading without numbering(?s:.*?)#ref\(<(?P<cited>sec-.*?)>": (
        "The PDF can refer to @{cited} only if the settings at the top have "
        "number-sections: true."
    ),
    r"Compiling .*\.\.\.error: (?P<why>.*)": "The PDF cannot be typeset: {why}.",
    # Cells are explained elsewhere, so this is a value such as `{python} x`.
    r"\n\n(?P<why>\w+Error: .*)": "A value in the prose failed: {why}.",
}
QUARTO_ERROR = re.compile(r"^ERROR: (.+)", re.MULTILINE)


def _refusal(error: CellError, source: Source, line: int | None) -> str:
    """The sentences name options as they are typed, which a report spells otherwise."""
    options = OPTION.findall(error.message)
    if not options:
        return f"{source.place(line)}: {error.message}"
    keywords = [option.replace("-", "_") for option in options]
    arguments = source.arguments()
    if keywords[0] in arguments:
        line = arguments[keywords[0]].line
    spelling = f"in the report, --{options[-1]} is written {keywords[-1]}=…"
    return f"{source.place(line)}: {error.message} ({spelling})"


def cell_failure(error: CellError, source: Source) -> str:
    first = source.line_of(f"\n{error.cell}\n")  # None if the cell was included
    line = first and first + error.line
    if error.is_refusal:
        return _refusal(error, source, line)
    sentence = f"{source.place(line)}: {error.message}"
    if "Report(" in error.cell:
        return sentence
    return f"This cell failed:\n\n{indent(error.cell, '    ')}\n\n{sentence}"


def _line(found: dict[str, str], source: Source) -> int | None:
    if "line" in found:
        return int(found["line"])
    if "cited" in found:
        return source.line_of(f"@{found['cited']}")
    return source.line_of(found["words"]) if "words" in found else None


def known_failure(output: str, source: Source) -> str | None:
    for pattern, sentence in SENTENCES.items():
        if match := re.search(pattern, output):
            found = match.groupdict()
            line = _line(found, source)
            return f"{source.place(line)}: {sentence.format(**found)}"
    return None


def other_failure(output: str, source: Source) -> str:
    if error := QUARTO_ERROR.search(output):
        return f"Quarto could not render {source.name}: {error[1]}"
    ending = "\n".join(output.strip().splitlines()[-20:])
    return f"Quarto could not render {source.name}. Its last lines were:\n\n{ending}"
