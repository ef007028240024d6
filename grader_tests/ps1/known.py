"""Right and wrong answers to ps1. They prove the tests, and make up the synthetic class."""

import known_formulas
import known_functions
import known_models
import known_prose
import known_values

ANSWERS = [
    *known_functions.ANSWERS,
    *known_values.ANSWERS,
    *known_models.ANSWERS,
    *known_formulas.ANSWERS,
    *known_prose.ANSWERS,
]
