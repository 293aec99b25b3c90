"""Sequence-level distillation (Kim and Rush, 2016): a teacher's translations become a student's corpus."""
