"""Works out each file's net change from the edits that were made to it."""
