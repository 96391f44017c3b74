"""The settings, and how they are composed from conf/."""
