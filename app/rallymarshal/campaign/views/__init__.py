"""Read-only views of a campaign, for the projector, the charts and the exports."""
