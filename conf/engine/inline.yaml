# In this process.
name: inline
