"""Users' tables: what is suggested for an upload, and new rows for a trained model."""
