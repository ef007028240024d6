"""The judge's side of the sandbox. It trusts nothing that a student's process sends."""
