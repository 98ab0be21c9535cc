"""From a bank statement to payments in the ledger."""
