"""The models as PyTorch trains them. The judge runs what `export` makes of them."""
