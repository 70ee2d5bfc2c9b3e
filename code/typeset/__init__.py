"""What the chapters call to print their pages. It is no part of the wheel."""
