"""`riffle faults`: planted faults against the defences. docs/control-flow.md has the table."""
