"""Learners: their likelihoods, the optimal one for a teacher, and teaching a given one."""
