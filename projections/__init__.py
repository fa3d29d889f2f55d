"""Read models, all disposable. Only tables, projector and queries import SQLAlchemy."""
