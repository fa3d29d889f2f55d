"""Read models, all disposable. projection.py gives their one shape, and runner.py lists them."""
