"""The compiled loops behind the criteria. Nothing here is public.

numba notices an edit only in the file of a cached kernel, not in the helpers that it calls:
after editing a helper, delete this folder's `__pycache__`.
"""
