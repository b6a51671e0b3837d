"""What the selected columns do: an additive model with interactions, and what would make it misleading."""
