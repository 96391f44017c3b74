"""The library's functions. The command line and the app call them too."""
