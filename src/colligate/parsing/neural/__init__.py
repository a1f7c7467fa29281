"""StructFormer and Tree Transformer, with the phrase-aware training of Gu et al. (2022)."""
