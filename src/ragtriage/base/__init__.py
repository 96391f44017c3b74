"""What every other package needs: errors, files, the console and threads."""
