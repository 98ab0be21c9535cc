"""From an invoice to a bill: the match with its order, and the rules for approval."""
