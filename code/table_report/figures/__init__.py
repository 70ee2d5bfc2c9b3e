"""The report's figures. Each can be drawn for a page, or narrow for a phone."""
