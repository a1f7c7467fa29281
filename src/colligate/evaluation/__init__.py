"""Scores for trees and for grammars."""
