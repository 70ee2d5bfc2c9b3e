"""The report's computed sentences and tables, as Markdown."""
