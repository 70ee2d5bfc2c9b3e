"""Every input as one `Sample`: validated, centred, scaled and pooled once."""
