"""What database servers and poolers share: how they are recognised, started and configured."""
