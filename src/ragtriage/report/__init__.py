"""The run folder's figures, tables and pages."""
