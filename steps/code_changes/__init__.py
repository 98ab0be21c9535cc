"""From a ticket to a branch: a plan, the edits, and the tests that judge them."""
