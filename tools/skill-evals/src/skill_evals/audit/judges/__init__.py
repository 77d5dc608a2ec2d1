"""Audits a judge: against labels, and by its preferences."""
