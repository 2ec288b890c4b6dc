"""The pretrained models, each loaded on first use."""
