"""Files and feeds become records; one module a format."""
