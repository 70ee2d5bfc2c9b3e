"""A Quarto report on the reader's own table: `sparsepc analyse` or `./run analyse`.

Saved reports import `table_report.report.Report`, so its arguments and methods stay.
"""
