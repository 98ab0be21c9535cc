"""The books: the interface to an ERP, the sample ledger behind it, and files in and out."""
