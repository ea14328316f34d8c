"""From several annotations to one gold: merge what all agree on, and queue the rest."""
