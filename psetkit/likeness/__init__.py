"""How alike two submissions are, for `psetkit similar` and the report.

`traces` breaks work into small pieces of evidence, and `ranking` weighs them by their rarity.
"""
