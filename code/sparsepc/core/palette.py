"""The colours of the book's figures, for Matplotlib and for the browser."""

# Okabe and Ito's palette, which readers with colour blindness can tell apart.
RED = "#D55E00"
BLUE = "#0072B2"
GREEN = "#009E73"
ORANGE = "#E69F00"
PURPLE = "#CC79A7"
SKY = "#56B4E9"

INK = "#222222"
LAND = "#BDBDBD"
