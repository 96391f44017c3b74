"""The parts of the form, which add up to the same job that the command line makes."""
