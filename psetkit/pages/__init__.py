"""What pages share: a question's name, cells as HTML, templates and style."""
