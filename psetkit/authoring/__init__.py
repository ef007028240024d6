"""An instructor's source: its markers, its known answers and its text in each edition."""
