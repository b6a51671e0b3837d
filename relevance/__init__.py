"""How much do these columns tell about y? Immutable criteria on shared neighbour kernels."""
