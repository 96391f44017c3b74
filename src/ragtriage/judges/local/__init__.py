"""The judge that runs small English encoders on this machine."""
