"""The power method, with a head start and a guard against round-off."""

from .result import PowerResult as PowerResult  # stored pickles look for it here
