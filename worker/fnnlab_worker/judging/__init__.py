"""What a result is worth: yardsticks to hold it against, and warnings."""
