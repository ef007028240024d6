"""What each LMS's names and files look like."""

TITLES = {"moodle": "Moodle", "blackboard": "Blackboard", "d2l": "D2L", "canvas": "Canvas"}
PLAIN = "folder"
