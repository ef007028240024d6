"""The pages, and the requests that their scripts make."""
