"""The compiled loops behind the criteria. Nothing here is public.

`lanes` is the vector type that they are written in, and `tree` the neighbour search that they share.
Mutual information goes from `boxes` (or `permutations`) through `margins` to `terms`. The delta test is in
`nearest` and `rings`, and the nonlinear R² in `fits`.

An argument written `np.int64(0)` keeps numba from compiling a helper once more for the literal 0.
"""
