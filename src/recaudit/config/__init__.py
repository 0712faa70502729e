"""The typed settings, and how a config file becomes them."""
