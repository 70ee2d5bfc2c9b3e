"""The best sparse component, by branch and bound."""
