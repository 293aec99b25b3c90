"""What every route shares: access, admission, schemas and the shape of errors."""
