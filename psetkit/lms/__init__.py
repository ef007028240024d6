"""What each LMS's names and files look like."""
