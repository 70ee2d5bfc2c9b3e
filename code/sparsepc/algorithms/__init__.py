"""The three algorithms of the book, which need NumPy and nothing else.

Read `power.py`, `sparse_power.py` and `fantope.py`, in that order. The rest of the
package runs these same loops, from better starts or on fewer variables.
"""
