"""The checked and accelerated methods, a folder for each."""
