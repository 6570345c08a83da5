"""Reading survey files, proposing a codebook, and turning a table into coded answers."""
