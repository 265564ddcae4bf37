"""What every view says, in any format."""
