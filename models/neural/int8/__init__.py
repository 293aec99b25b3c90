"""The tuned CPU path: int8 twins of the primitives in `layers`, as fused numba kernels.

Every row is quantised on its own and every sum of products is exact, so no result depends on the rest of the batch.
"""
