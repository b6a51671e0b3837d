"""Which subset next? Pure, lazy generators that never see data."""
