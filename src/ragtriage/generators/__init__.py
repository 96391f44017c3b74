"""Running the user's RAG system, to freeze what it retrieves and says."""
